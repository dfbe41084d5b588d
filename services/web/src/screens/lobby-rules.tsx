import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import type { GameInfo, GameInfo_Option } from "#v1/games";
import { type Lobby, type LobbyRules, LobbyRulesSchema, MatchmakingService } from "#v1/matchmaking";
import { localName } from "../i18n/language";
import { t } from "../i18n/template";
import { optionLabel, optionsInEffect, optionValue } from "../matchmaking/options";
import { session } from "../net/session";
import { classes } from "../ui/button";
import { toastOnRefusal } from "../ui/toast";

const MINUTE_MS = 60000;
const HOLDS_MS = [1, 2, 3, 5, 10].map((count) => count * MINUTE_MS);
const SOLO_HOLD_MS = 30 * MINUTE_MS;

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
    const answer = await toastOnRefusal(session.call(method, { rules: wanted }));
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
        {optionsInEffect(info, rules.options).map((option) => (
          <GameOption
            key={option.name}
            game={info.game}
            option={option}
            value={rules.options[option.name] ?? option.defaultValue}
            onChange={(value) => change({ options: { ...rules.options, [option.name]: value } })}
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
  game: string;
  option: GameInfo_Option;
  value: string;
  onChange(value: string): void;
}

function GameOption({ game, option, value, onChange }: OptionProps) {
  const label = optionLabel(game, option.name);
  if (option.choices.length) {
    const text = (choice: string) => optionValue(game, option.name, choice);
    return <Select {...{ label, value, text, onChange }} values={option.choices} />;
  }
  const keepInRange = (input: HTMLInputElement) => {
    const typed = Math.round(Number(input.value || value));
    input.value = String(Math.min(option.most, Math.max(option.least, typed)));
    onChange(input.value);
  };
  return (
    <label class="spread">
      {label}
      <input
        key={value}
        type="number"
        inputMode="numeric"
        min={option.least}
        max={option.most}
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
