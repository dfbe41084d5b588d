import type { HighwayBoard_Square } from "#v1/highway";
import { shortMoney } from "../../i18n/format";
import { t } from "../../i18n/template";
import { classes } from "../../ui/button";

interface Props {
  deed: HighwayBoard_Square;
  /** The number of chips that count now, and those that building would reach. */
  row?: number;
  coming?: number[];
}

/** A deed's toll by the number of chips. Past the last row, one more stands for all the rest. */
export function Tolls({ deed, row, coming = [] }: Props) {
  const rows = deed.tolls.map((toll, count) => [`${count}`, shortMoney(toll)]);
  if (deed.extra) rows.push(["+1", `+${shortMoney(deed.extra)}`]);
  const rowOf = (count: number) => Math.min(count, rows.length - 1);
  return (
    <figure class="toll-table">
      <figcaption>{t(deed.route ? "highway.tolls" : "highway.toll")}</figcaption>
      <dl>
        {rows.map(([count, toll], index) => (
          <div
            key={count}
            class={classes(coming.map(rowOf).includes(index) && "coming")}
            aria-current={row !== undefined && rowOf(row) === index}
          >
            <dt class={classes(!deed.route && "sr-only")}>{count}</dt>
            <dd>{toll}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}
