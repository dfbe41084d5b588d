import { period } from "../format";
import { Field, Select } from "./form";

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
        options={[...periods, 0].map((each) => [String(each), each ? period(each) : zero])}
      />
    </Field>
  );
}
