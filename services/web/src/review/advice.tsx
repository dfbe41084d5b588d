import { t } from "../i18n/template";
import { replayAddress } from "../replay/address";
import { Icon } from "../ui/icon";
import type { ReviewedGame } from "./fetch";
import { describeChoice, describeReason } from "./sentences";

/** The decisions of the viewer's own seat at which the hard bot would have done otherwise. */
export function Advice({ review, table, seat }: ReviewedGame & { seat: number }) {
  const advice = review.seats[seat - 1]?.advice ?? [];
  if (!advice.length) return null;
  return (
    <section class="paper advice" aria-labelledby="advice">
      <h2 id="advice" class="row">
        <Icon name="bulb" />
        {t("review.advice")}
      </h2>
      <p class="muted-text">{t("review.advice.lead")}</p>
      <ul>
        {advice.map((each) => (
          <li key={each.update}>
            <a class="review-link" href={replayAddress(review.roomId, each.update)}>
              <div>
                <small>{t("round", each)}</small>
                <dl>
                  <dt>{t("you")}</dt>
                  <dd>{describeChoice(each, each.made, table)}</dd>
                  <dt class="better">{t("review.advice.bot")}</dt>
                  <dd class="better">{describeChoice(each, each.better, table)}</dd>
                </dl>
                <p>{describeReason(each, seat, table)}</p>
              </div>
              <Icon name="right" />
            </a>
          </li>
        ))}
      </ul>
    </section>
  );
}
