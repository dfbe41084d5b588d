// A game's options, as players read them.
import type { GameInfo, GameInfo_Option } from "#v1/games";
import { localName } from "../i18n/language";
import { hasKey, t } from "../i18n/template";

export type Values = Record<string, string>;

export function boardOf(info: GameInfo, chosen: Values) {
  return info.boards.find(({ id }) => id === (chosen.board ?? "default"));
}

/** Every option's value: the chosen one, or else its default on the chosen board. */
export function withDefaults(info: GameInfo, chosen: Values): Values {
  const defaults = Object.fromEntries(info.options.map((each) => [each.name, each.defaultValue]));
  return { ...defaults, ...boardOf(info, chosen)?.defaults, ...chosen };
}

/** The options that have an effect, given the others' values. */
export function optionsInEffect(info: GameInfo, chosen: Values): GameInfo_Option[] {
  const values = withDefaults(info, chosen);
  return info.options.filter(({ onlyIf }) =>
    Object.entries(onlyIf).every(([name, value]) => values[name] === value),
  );
}

function keyOf(game: string, option: string): string | undefined {
  return [`${game}.option.${option}`, `option.${option}`].find(hasKey);
}

export function optionLabel(game: string, option: string): string {
  const key = keyOf(game, option);
  return key ? t(key) : option;
}

/** With `info`, a board goes by its name. */
export function optionValue(game: string, option: string, value: string, info?: GameInfo): string {
  const board = option === "board" && info && localName(boardOf(info, { board: value })?.name);
  const key = [value, "value"].map((last) => `${keyOf(game, option)}.${last}`).find(hasKey);
  return board || (key ? t(key, { value }) : value);
}

/** The rules screen with a room's own figures. A running game is known by its board's hash. */
export function rulesAddress(game = "", chosen: Values = {}, boardHash = ""): string {
  const figures = String(new URLSearchParams(boardHash ? { ...chosen, boardHash } : chosen));
  return `/rules/${game}${figures && `#${figures}`}`;
}

/** An option with an implicit default is listed only if the host has changed it. */
export function OptionSummary({ info, chosen = {} }: { info?: GameInfo; chosen?: Values }) {
  const listed = (info ? optionsInEffect(info, chosen) : []).filter(
    ({ name, implicitDefault }) => !implicitDefault || name in chosen,
  );
  if (!info || !listed.length) return null;
  return (
    <dl class="option-summary">
      {listed.map(({ name, defaultValue }) => (
        <div key={name}>
          <dt>{optionLabel(info.game, name)}</dt>
          <dd>{optionValue(info.game, name, chosen[name] ?? defaultValue, info)}</dd>
        </div>
      ))}
    </dl>
  );
}
