import type { AtTable } from "../games/game";
import { minutes, shortMoney } from "../i18n/format";
import { t } from "../i18n/template";
import { tokenPath } from "../ui/token";

const [WIDTH, HEIGHT] = [360, 190];
const [LEFT, RIGHT, TOP, BOTTOM] = [66, 326, 12, 168];
const MARK = 16;
const MAX_POINTS = 120;
// Lines differ by dash as well as by colour, and each ends in its seat's shape.
const DASHES = ["", "7 4", "1 5", "10 4 1 4"];

/** Every seat's net worth over the game. */
export function WorthChart({ table }: AtTable) {
  const all = table.history.upTo(table.shown.value.number).flatMap((update) => update.table ?? []);
  const every = Math.ceil(all.length / MAX_POINTS);
  const views = [...all.filter((_, index) => index % every === 0), table.view];
  const highest = Math.max(1, ...views.flatMap(({ seats }) => seats.map(({ worth }) => worth)));
  const step = roundStep(highest / 4);
  const levels = Array.from({ length: Math.ceil(highest / step) + 1 }, (_, index) => index * step);
  const endMs = Math.max(1, table.view.timeMs);
  const x = (ms: number) => LEFT + ((RIGHT - LEFT) * ms) / endMs;
  const y = (worth = 0) => BOTTOM - ((BOTTOM - TOP) * worth) / (levels.at(-1) ?? 1);
  const ends = table.view.seats.map(({ worth }) => y(worth));
  return (
    <svg class="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={t("result.chart")}>
      {levels.map((level) => (
        <g key={level} class="level">
          <path d={`M${LEFT} ${y(level)}H${RIGHT}`} />
          <text x={LEFT - 5} y={y(level) + 3}>
            {shortMoney(level)}
          </text>
        </g>
      ))}
      {[0, endMs / 2, endMs].map((ms) => (
        <text key={ms} class="time" x={x(ms)} y={HEIGHT - 5}>
          {minutes(ms)}
        </text>
      ))}
      {ends.map((end, index) => {
        const overlaps = ends
          .slice(0, index)
          .filter((other) => Math.abs(other - end) < MARK).length;
        const corner = `${RIGHT - MARK / 2 + overlaps * MARK * 0.55} ${end - MARK / 2}`;
        const points = views.map((view) => `${x(view.timeMs)},${y(view.seats[index]?.worth)}`);
        return (
          <g key={index} class={`line seat-${index + 1}`}>
            <polyline points={points.join(" ")} stroke-dasharray={DASHES[index]} />
            <path d={tokenPath(index + 1)} transform={`translate(${corner}) scale(${MARK / 24})`} />
          </g>
        );
      })}
    </svg>
  );
}

/** The least of 1, 2, 5, 10, 20 and so on that reaches `size`. */
function roundStep(size: number): number {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(size)));
  return power * ([1, 2, 5].find((factor) => factor * power >= size) ?? 10);
}
