import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import type { GameInfo, GameInfo_Option } from "#v1/games";
import { type Lobby, type LobbyRules, LobbyRulesSchema, MatchmakingService } from "#v1/matchmaking";
import { session } from "../net/session";
import { attempt } from "../ui/toast";
import { has, t } from "../words/template";

const MINUTE_MS = 60000;
const HOLDS_MS = [1, 2, 3, 5, 10].map((count) => count * MINUTE_MS);

interface Props {
  info: GameInfo;
  lobby: Lobby;
  editable: boolean;
}

/** What the host decides, which the others can read. */
export function LobbyRulesForm({ info, lobby, editable }: Props) {
  // A change that is still on its way, so that the next one builds on it.
  const [asked, setAsked] = useState<LobbyRules>();
  const rules = asked ?? lobby.rules ?? create(LobbyRulesSchema);
  const change = async (changes: Partial<LobbyRules>) => {
    const wanted = { ...rules, ...changes };
    setAsked(wanted);
    const method = MatchmakingService.method.configureLobby;
    const answer = await attempt(session.call(method, { rules: wanted }));
    if (answer && session.place.value?.kind.case === "lobby") session.place.value = answer.place;
    setAsked((latest) => (latest === wanted ? undefined : latest));
  };
  const hold = rules.holdMs || MINUTE_MS;
  return (
    <section class="paper stack settings">
      <h2>{t("lobby.settings")}</h2>
      <fieldset class="stack" disabled={!editable || lobby.starting}>
        {info.options.map((option) => (
          <GameOption
            key={option.name}
            name={`${info.game}.option.${option.name}`}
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
          values={[...new Set([...HOLDS_MS, hold])].sort((a, b) => a - b)}
          text={(ms) => t("minutes", { count: +(ms / MINUTE_MS).toFixed(1) })}
          onChange={(holdMs) => change({ holdMs })}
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
  name: string;
  option: GameInfo_Option;
  value: string;
  onChange(value: string): void;
}

function GameOption({ name, option, value, onChange }: OptionProps) {
  const label = has(name) ? t(name) : option.name;
  if (option.choices.length) {
    const text = (choice: string) => (has(`${name}.${choice}`) ? t(`${name}.${choice}`) : choice);
    return <Select {...{ label, value, text, onChange }} values={option.choices} />;
  }
  const keepInRange = (box: HTMLInputElement) => {
    const typed = Math.round(Number(box.value || value));
    box.value = String(Math.min(option.most, Math.max(option.least, typed)));
    onChange(box.value);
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
    <label class="spread">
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
        <small class="faint">{t(`${name}.note`)}</small>
      </span>
      <input type="checkbox" checked={on} onChange={() => onChange(!on)} />
    </label>
  );
}

function range(least: number, most: number): number[] {
  return Array.from({ length: most - least + 1 }, (_, index) => least + index);
}
