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

/** A deed's toll by the number of chips. A last row shows the toll past the table, or what a chip adds. */
export function Tolls({ deed, row = -1, coming = [] }: Props) {
  const rows = deed.tolls.map((toll, count) => [`${count}`, shortMoney(toll)]);
  const last = rows.length - 1;
  if (row > last)
    rows.push([`${row}`, shortMoney((deed.tolls[last] ?? 0) + (row - last) * deed.extra)]);
  else if (deed.extra) rows.push(["+1", `+${shortMoney(deed.extra)}`]);
  const rowOf = (count: number) => Math.min(count, rows.length - 1);
  return (
    <figure class="toll-table">
      <figcaption>{t(deed.route ? "highway.tolls" : "highway.toll")}</figcaption>
      <dl>
        {rows.map(([count, toll], index) => (
          <div
            key={count}
            class={classes(coming.map(rowOf).includes(index) && "coming")}
            aria-current={rowOf(row) === index}
          >
            <dt class={classes(!deed.route && "sr-only")}>{count}</dt>
            <dd>{toll}</dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}
