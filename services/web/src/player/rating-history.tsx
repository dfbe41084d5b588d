import type { RatingHistory } from "#v1/matchmaking";
import { language } from "../i18n/language";
import { t } from "../i18n/template";

const [WIDTH, HEIGHT] = [300, 110];
const [LEFT, RIGHT, TOP, BOTTOM] = [42, 294, 10, 86];

/** A rating after each of its changes, evenly spaced. */
export function RatingChart({ history, name }: { history: RatingHistory; name: string }) {
  const levels = history.points.map(({ points }) => points);
  const [first, last] = [history.points[0], history.points.at(-1)];
  if (!first || !last) return null;
  const [lowest, highest] = [Math.min(...levels), Math.max(...levels)];
  const x = (index: number) => LEFT + ((RIGHT - LEFT) * index) / (levels.length - 1 || 1);
  const y = (points: number) =>
    BOTTOM - ((BOTTOM - TOP) * (points - lowest)) / (highest - lowest || 1);
  const summary = t("profile.history.summary", { first: first.points, last: last.points, highest });
  return (
    <section class="paper rating-history">
      <h2>{t("profile.history", { game: name })}</h2>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={summary}>
        {[lowest, highest].map((level) => (
          <g key={level}>
            <path d={`M${LEFT} ${y(level)}H${RIGHT}`} />
            <text x={LEFT - 6} y={y(level) + 4} text-anchor="end">
              {level.toLocaleString(language.value)}
            </text>
          </g>
        ))}
        <polyline points={levels.map((level, index) => `${x(index)},${y(level)}`).join(" ")} />
        <circle cx={RIGHT} cy={y(last.points)} r="4" />
        <text x={LEFT} y={HEIGHT - 4}>
          {shortDate(first.at)}
        </text>
        <text x={RIGHT} y={HEIGHT - 4} text-anchor="end">
          {shortDate(last.at)}
        </text>
      </svg>
    </section>
  );
}

export function shortDate(seconds: number): string {
  const date = new Date(seconds * 1000);
  return date.toLocaleDateString(language.value, { month: "short", day: "numeric" });
}
