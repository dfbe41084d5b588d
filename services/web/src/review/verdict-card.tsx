import type { Review_Seat } from "#v1/review";
import { t } from "../i18n/template";
import { SeatTags } from "../table/occupants";
import type { Table } from "../table/table";
import { classes } from "../ui/button";
import { Token } from "../ui/token";
import type { ReviewedGame } from "./fetch";
import { type Breakdown, breakdownOf, certaintyKey, signed, verdictKey } from "./verdict";

/** Why one seat won or lost. With `folded`, its figures wait for a tap. */
export function Verdict(props: ReviewedGame & { seat: number; folded?: boolean }) {
  const { review, table, seat, folded } = props;
  const reviewed = review.seats[seat - 1];
  if (!reviewed) return null;
  const breakdown = breakdownOf(reviewed);
  return (
    <article class={classes("review-verdict stack", folded && "folded")}>
      <header class="row">
        <b class={classes("rank-badge", rankOf(table, seat) === 1 && "first")}>
          {t(`rank.${rankOf(table, seat)}`)}
        </b>
        <Token seat={seat} />
        <h3 class="name">
          <span class="sr-only">P{seat} </span>
          <bdi>{table.occupantName(seat)}</bdi>
        </h3>
        <SeatTags table={table} seat={seat} detailed />
      </header>
      <p class="sentence">{t(verdictKey(reviewed))}</p>
      {folded ? (
        <details>
          <summary>{describeShares(breakdown)}</summary>
          <Figures seat={reviewed} />
        </details>
      ) : (
        <Figures seat={reviewed} />
      )}
    </article>
  );
}

export function describeShares({ luck, play }: Breakdown): string {
  return `${t("review.luck")} ${signed(luck)} · ${t("review.play")} ${signed(play)}`;
}

export function rankOf(table: Table, seat: number): number {
  return table.view.result?.standings.find((standing) => standing.seat === seat)?.rank ?? 0;
}

function Figures({ seat }: { seat: Review_Seat }) {
  const breakdown = breakdownOf(seat);
  const { opening, luck, dice, cards, play, result } = breakdown;
  const longest = Math.max(50, Math.abs(luck), Math.abs(play));
  return (
    <div class="stack">
      <dl class="breakdown">
        <div>
          <dt>{t("review.opening")}</dt>
          <dd>{opening}%</dd>
        </div>
        <div>
          <dt>
            {t("review.luck")}
            <small>{t("review.luck.parts", { dice: signed(dice), cards: signed(cards) })}</small>
          </dt>
          <dd>
            <Swing points={luck} longest={longest} />
          </dd>
        </div>
        <div>
          <dt>
            {t("review.play")}
            <small>{t("review.play.meaning")}</small>
          </dt>
          <dd>
            <Swing points={play} longest={longest} />
          </dd>
        </div>
        <div>
          <dt>{t("review.result")}</dt>
          <dd>{result}%</dd>
        </div>
      </dl>
      <p class="muted-text">{t(certaintyKey(seat), breakdown)}</p>
    </div>
  );
}

/** A gain or a loss of chance, with a bar to the right or the left. */
export function Swing({ points, longest }: { points: number; longest: number }) {
  return (
    <span class={classes("swing", points < 0 && "down")}>
      <i style={{ "--size": Math.abs(points) / longest }} />
      <b>{signed(points)}</b>
    </span>
  );
}
