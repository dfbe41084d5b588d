import { language } from "#page/i18n/language";
import { Field, Select } from "./form";

export const HOUR_S = 3600;
export const DAY_S = 24 * HOUR_S;

interface Props {
  name: string;
  label: string;
  note?: string;
  /** In seconds, as is the field's value. */
  periods: number[];
  /** What 0, the last choice, means. */
  zero: string;
  initial: number;
}

export function PeriodField({ name, label, note, periods, zero, initial }: Props) {
  return (
    <Field label={label} note={note}>
      <Select
        name={name}
        initial={String(initial)}
        options={[...periods, 0].map((each) => [String(each), each ? periodName(each) : zero])}
      />
    </Field>
  );
}

function periodName(seconds: number): string {
  const [unit, size] = seconds < DAY_S ? ["hour", HOUR_S] : ["day", DAY_S];
  const options = { style: "unit", unit, unitDisplay: "long" } as const;
  return (seconds / size).toLocaleString(language.value, options);
}
