// A game's options, as players read them.
import type { GameInfo, GameInfo_Option } from "#v1/games";
import { hasKey, t } from "../i18n/template";

type Values = Record<string, string>;

/** The options that have an effect, given the others' values. */
export function optionsInEffect(info: GameInfo, chosen: Values): GameInfo_Option[] {
  const defaults = Object.fromEntries(info.options.map((each) => [each.name, each.defaultValue]));
  const values = { ...defaults, ...chosen };
  return info.options.filter(({ onlyIf }) =>
    Object.entries(onlyIf).every(([name, value]) => values[name] === value),
  );
}

export function optionLabel(game: string, option: string): string {
  const key = `${game}.option.${option}`;
  return hasKey(key) ? t(key) : option;
}

export function optionValue(game: string, option: string, value: string): string {
  const key = `${game}.option.${option}.${value}`;
  return hasKey(key) ? t(key) : value;
}

export function OptionSummary({ info, chosen = {} }: { info?: GameInfo; chosen?: Values }) {
  if (!info?.options.length) return null;
  return (
    <dl class="option-summary">
      {optionsInEffect(info, chosen).map(({ name, defaultValue }) => (
        <div key={name}>
          <dt>{optionLabel(info.game, name)}</dt>
          <dd>{optionValue(info.game, name, chosen[name] ?? defaultValue)}</dd>
        </div>
      ))}
    </dl>
  );
}
