import { useState } from "preact/hooks";
import type { Review_Tallies } from "#v1/review";
import { money } from "../i18n/format";
import { language, localName } from "../i18n/language";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { Token } from "../ui/token";
import type { ReviewedGame } from "./fetch";

const LOWEST_TOTAL = 2;
const DOUBLES_SHARE = 1 / 6;

/** One seat's tolls and dice at a time, beginning with `first`. */
export function Tallies({ review, table, first }: ReviewedGame & { first: number }) {
  const [picked, pick] = useState<number>();
  const seat = picked ?? first;
  const tallies = review.seats[seat - 1]?.tallies;
  if (!tallies) return null;
  const best = tallies.bestProperty;
  return (
    <section class="paper stack tallies" aria-labelledby="tallies">
      <h2 id="tallies">{t("review.tallies")}</h2>
      <fieldset class="seat-picker" aria-label={t("review.tallies.whose")}>
        {table.seats.map((each) => (
          <Button key={each} repeatable pressed={each === seat} onPress={() => pick(each)}>
            <Token seat={each} />
            <span class="sr-only">P{each} </span>
            <bdi class="name">{table.occupantName(each)}</bdi>
          </Button>
        ))}
      </fieldset>
      <dl>
        <div>
          <dt>{t("review.tolls_paid")}</dt>
          <dd>{money(tallies.tollsPaid)}</dd>
        </div>
        <div>
          <dt>{t("review.tolls_collected")}</dt>
          <dd>{money(tallies.tollsCollected)}</dd>
        </div>
        <div class="wide">
          <dt>{t("review.best")}</dt>
          <dd>
            {best
              ? t("review.best.tolls", { name: localName(best.name), tolls: best.tolls })
              : t("review.best.none")}
          </dd>
        </div>
      </dl>
      <Rolls tallies={tallies} seat={seat} />
    </section>
  );
}

/** How often each total came, against fair dice. */
function Rolls({ tallies, seat }: { tallies: Review_Tallies; seat: number }) {
  const { totals, expectedTotals, doubles } = tallies;
  const rolls = totals.reduce((sum, count) => sum + count, 0);
  const tallest = Math.max(1, ...totals, ...expectedTotals);
  const about = (count = 0) => count.toLocaleString(language.value, { maximumFractionDigits: 1 });
  return (
    <>
      <h3>{t("review.rolls", { rolls })}</h3>
      <ol class={`rolls seat-${seat}`}>
        {totals.map((count, index) => {
          const [total, fair = 0] = [index + LOWEST_TOTAL, expectedTotals[index]];
          return (
            <li key={total} style={{ "--rolled": count / tallest, "--fair": fair / tallest }}>
              <span class="sr-only">
                {t("review.rolls.total", { total, count, fair: about(fair) })}
              </span>
              <small aria-hidden="true">{count}</small>
              <i />
              <b aria-hidden="true">{total}</b>
            </li>
          );
        })}
      </ol>
      <p class="muted-text">
        {t("review.rolls.key")}{" "}
        {t("review.rolls.doubles", { doubles, fair: Math.round(rolls * DOUBLES_SHARE) })}
      </p>
    </>
  );
}
