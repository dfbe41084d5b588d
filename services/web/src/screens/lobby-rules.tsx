import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import type { GameInfo, GameInfo_Option } from "#v1/games";
import { type Lobby, type LobbyRules, LobbyRulesSchema, MatchmakingService } from "#v1/matchmaking";
import { localName } from "../i18n/language";
import { t } from "../i18n/template";
import {
  optionLabel,
  optionsInEffect,
  optionValue,
  type Values,
  withDefaults,
} from "../matchmaking/options";
import { session } from "../net/session";
import { classes } from "../ui/button";
import { toastOnRefusal } from "../ui/toast";

const MINUTE_MS = 60000;
const HOLDS_MS = [1, 2, 3, 5, 10].map((count) => count * MINUTE_MS);
const SOLO_HOLD_MS = 30 * MINUTE_MS;
/** The figures that are picked from a list rather than typed, given their default. */
const PRESETS: Record<string, (usual: number) => number[]> = {
  starting_cash: (usual) =>
    [0.3, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10].map((by) => Math.round(by * usual)),
  choice_seconds: () => [10, 15, 20, 30, 45, 60, 120, 300],
};

/** The latest change of the rules. The next one, and the start of the game, wait for it. */
export let rulesSaved: Promise<unknown> = Promise.resolve();

interface Props {
  games: GameInfo[];
  lobby: Lobby;
  editable: boolean;
}

/** The lobby's settings. Only the host can edit them. */
export function LobbyRulesForm({ games, lobby, editable }: Props) {
  // The change in flight, so that the next one builds on it.
  const [pendingRules, setPendingRules] = useState<LobbyRules>();
  const rules = pendingRules ?? lobby.rules ?? create(LobbyRulesSchema);
  const change = async (changes: Partial<LobbyRules>) => {
    const wanted = { ...rules, ...changes };
    setPendingRules(wanted);
    const method = MatchmakingService.method.configureLobby;
    const save = () => toastOnRefusal(session.call(method, { rules: wanted }));
    const saving = rulesSaved.then(save);
    rulesSaved = saving.catch(() => {});
    const answer = await saving;
    if (answer && session.place.value?.kind.case === "lobby") session.place.value = answer.place;
    setPendingRules((latest) => (latest === wanted ? undefined : latest));
  };
  const info = games.find(({ game }) => game === rules.game);
  if (!info) return null;
  const changeGame = (game: string) => {
    const { leastSeats, mostSeats } = games.find((each) => each.game === game) ?? info;
    const seats = Math.min(mostSeats, Math.max(leastSeats, rules.seats));
    return change({ game, seats, options: {} });
  };
  const choose = (name: string, value: string) =>
    change({ options: { ...rules.options, [name]: value } });
  // The lobby's board may be one that is no longer offered.
  const board = rules.options.board ?? "default";
  const boards = new Set(["default", ...info.boards.map(({ id }) => id), board]);
  // A hold of 0 leaves it to the service, which waits longer for one who is alone with bots.
  const bots = lobby.members.filter(({ occupant }) => occupant?.kind.case === "bot").length;
  const isSolo = bots > 0 && bots === lobby.members.length - 1;
  const hold = rules.holdMs || (isSolo ? SOLO_HOLD_MS : MINUTE_MS);
  const holds = new Set([...HOLDS_MS, hold, ...(isSolo ? [SOLO_HOLD_MS] : [])]);
  return (
    <section class="paper stack settings">
      <h2>{t("lobby.settings")}</h2>
      <fieldset class="stack" disabled={!editable || lobby.starting}>
        <Select
          label={t("quick.game")}
          value={info.game}
          values={games
            .filter((each) => each.mostSeats >= lobby.members.length)
            .map(({ game }) => game)}
          text={(game) => localName(games.find((each) => each.game === game)?.name)}
          onChange={changeGame}
        />
        {boards.size > 1 && (
          <Select
            label={t("option.board")}
            value={board}
            values={[...boards]}
            text={(id) => optionValue(info.game, "board", id, info)}
            onChange={(id) => choose("board", id)}
          />
        )}
        {optionsInEffect(info, rules.options)
          .filter(({ name }) => name !== "board")
          .map((option) => (
            <GameOption
              key={option.name}
              info={info}
              option={option}
              chosen={rules.options}
              onChange={(value) => choose(option.name, value)}
            />
          ))}
        <Select
          label={t("lobby.seats")}
          value={rules.seats || info.mostSeats}
          values={range(Math.max(info.leastSeats, lobby.members.length), info.mostSeats)}
          text={(count) => t("lobby.seat_count", { count })}
          onChange={(seats) => change({ seats })}
        />
        <Select
          label={t("lobby.hold")}
          value={hold}
          values={[...holds].sort((a, b) => a - b)}
          text={(ms) => t("minutes", { count: +(ms / MINUTE_MS).toFixed(1) })}
          onChange={(ms) => change({ holdMs: ms === SOLO_HOLD_MS ? 0 : ms })}
        />
        <Switch name="lobby.listed" on={rules.listed} onChange={(listed) => change({ listed })} />
        <Switch
          name="lobby.open_to_queue"
          on={rules.openToQueue}
          onChange={(openToQueue) => change({ openToQueue })}
        />
      </fieldset>
    </section>
  );
}

interface OptionProps {
  info: GameInfo;
  option: GameInfo_Option;
  chosen: Values;
  onChange(value: string): void;
}

function GameOption({ info, option, chosen, onChange }: OptionProps) {
  const { name, least, most } = option;
  const label = optionLabel(info.game, name);
  const usual = withDefaults(info, { board: chosen.board ?? "default" })[name] ?? "";
  const value = chosen[name] ?? usual;
  const text = (choice: string | number) => optionValue(info.game, name, String(choice));
  if (option.choices.length) {
    return <Select {...{ label, value, text, onChange }} values={option.choices} />;
  }
  const presets = PRESETS[name]?.(+usual).filter((each) => each >= least && each <= most);
  if (presets) {
    return (
      <Select<number>
        {...{ label, text }}
        value={+value}
        values={[...new Set([...presets, +usual, +value])].sort((a, b) => a - b)}
        onChange={(figure) => onChange(String(figure))}
      />
    );
  }
  const keepInRange = (input: HTMLInputElement) => {
    const typed = Math.round(Number(input.value || value));
    input.value = String(Math.min(most, Math.max(least, typed)));
    onChange(input.value);
  };
  return (
    <label class="spread">
      {label}
      <input
        key={value}
        type="number"
        inputMode="numeric"
        min={least}
        max={most}
        defaultValue={value}
        onChange={(event) => keepInRange(event.currentTarget)}
      />
    </label>
  );
}

interface SelectProps<T> {
  label: string;
  value: T;
  values: T[];
  text(value: T): string;
  onChange(value: T): void;
}

function Select<T extends string | number>({ label, value, values, ...props }: SelectProps<T>) {
  return (
    <label class={classes("spread", typeof value === "string" && "words")}>
      {label}
      <select
        value={value}
        onChange={(event) => props.onChange(values[event.currentTarget.selectedIndex] ?? value)}
      >
        {values.map((each) => (
          <option key={each} value={each}>
            {props.text(each)}
          </option>
        ))}
      </select>
    </label>
  );
}

function Switch({
  name,
  on,
  onChange,
}: {
  name: string;
  on: boolean;
  onChange(on: boolean): void;
}) {
  return (
    <label class="spread">
      <span>
        {t(name)}
        <small class="muted-text">{t(`${name}.note`)}</small>
      </span>
      <input type="checkbox" checked={on} onChange={() => onChange(!on)} />
    </label>
  );
}

function range(min: number, max: number): number[] {
  return Array.from({ length: max - min + 1 }, (_, index) => min + index);
}
