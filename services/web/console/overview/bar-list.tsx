import { count } from "../format";
import { type Series, sum } from "./time-chart";
import "./charts.css";

export interface Bar {
  label: string;
  /** One for each series. */
  values: number[];
  figure: string;
}

interface Props {
  series: Series[];
  bars: Bar[];
  /** The value that fills the width; by default, the longest bar's. */
  full?: number;
  /** A value at which a line crosses every bar. */
  mark?: number;
}

export function BarList({ series, bars, mark, ...props }: Props) {
  const full = props.full ?? Math.max(1, ...bars.map(({ values }) => sum(values)));
  const share = (value: number) => `${(100 * value) / full}%`;
  const describe = (value: number, index: number) =>
    series.length > 1 && value ? `${series[index]?.name} ${count(value)}` : undefined;
  return (
    <dl class="bar-list">
      {bars.map(({ label, values, figure }) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd class="track">
            {values.map((value, index) => (
              <span
                key={index}
                title={describe(value, index)}
                style={{ width: share(value), background: series[index]?.colour }}
              >
                <span class="sr-only">{describe(value, index)}</span>
              </span>
            ))}
            {mark !== undefined && <i style={{ left: share(mark) }} />}
          </dd>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
