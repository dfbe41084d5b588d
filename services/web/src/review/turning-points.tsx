import type { Review_TurningPoint } from "#v1/review";
import { t } from "../i18n/template";
import { replayAddress } from "../replay/address";
import { Icon } from "../ui/icon";
import { Token } from "../ui/token";
import type { ReviewedGame } from "./fetch";
import { describeTurningPoint } from "./sentences";
import { percent } from "./verdict";

/** A change of chance that is worth showing to the seat itself. */
const NOTABLE = 0.03;

/** Each shows the two seats that it moved most, and `first` too if it mattered to that one. */
export function TurningPoints({ review, table, first }: ReviewedGame & { first: number }) {
  if (!review.turningPoints.length) return null;
  const mostMoved = ({ before, after }: Review_TurningPoint) => {
    const swing = (seat: number) => Math.abs((after[seat - 1] ?? 0) - (before[seat - 1] ?? 0));
    const most = table.seats.sort((one, other) => swing(other) - swing(one)).slice(0, 2);
    const others = table.seats.filter((seat) => seat !== first && most.includes(seat));
    return most.includes(first) || swing(first) >= NOTABLE ? [first, ...others] : others;
  };
  return (
    <section class="paper turning-points" aria-labelledby="turning-points">
      <h2 id="turning-points">{t("review.points")}</h2>
      <ol>
        {review.turningPoints.map((point, index) => (
          <li key={point.update}>
            <a class="review-link" href={replayAddress(review.roomId, point.update)}>
              <b class="point-number">{index + 1}</b>
              <div>
                <small>{t("round", point)}</small>
                <p>{describeTurningPoint(point, table)}</p>
                <p class="chips">
                  {mostMoved(point).map((seat) => (
                    <span key={seat} class={`shift seat-${seat}`}>
                      <Token seat={seat} />
                      <span class="sr-only">{table.say("review.points.chance", { seat })}</span>
                      {percent(point.before[seat - 1] ?? 0)}% →{" "}
                      {percent(point.after[seat - 1] ?? 0)}%
                    </span>
                  ))}
                </p>
              </div>
              <Icon name="right" />
            </a>
          </li>
        ))}
      </ol>
    </section>
  );
}
