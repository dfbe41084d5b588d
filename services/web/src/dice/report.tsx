import { t } from "../i18n/template";
import { classes } from "../ui/button";
import { Icon } from "../ui/icon";
import type { CheckResult } from "./checker";
import { Fault } from "./verdict";
import "./dice.css";

/** What the check found, in plain words. */
export function Report({ outcome, board }: CheckResult) {
  const scope = board && { board, seatName: (seat: number) => `P${seat}` };
  if (outcome instanceof Fault) {
    return (
      <div class={classes("stack dice-report", outcome.isUncheckable ? "unchecked" : "altered")}>
        <p class="verdict">
          <Icon name="close" />
          {t(outcome.isUncheckable ? "check.unchecked" : "check.altered")}
        </p>
        <p>{t(`dice.${outcome.verdict}`, outcome.details, scope)}</p>
      </div>
    );
  }
  return (
    <div class="stack dice-report">
      <p class="verdict">
        <Icon name="check" />
        {t("dice.matches")}
      </p>
      <p>{t("dice.counts", outcome)}</p>
      {outcome.unknown > 0 && <p class="warning">{t("dice.unknown", outcome)}</p>}
      <p class="muted-text">{t(outcome.seat ? "dice.kept" : "dice.nothing_kept", outcome)}</p>
      {outcome.unsalted > 0 && <p class="muted-text">{t("dice.unsalted", outcome)}</p>}
    </div>
  );
}

export function HowItWorks() {
  return (
    <details class="muted-text how-dice">
      <summary>{t("check.how")}</summary>
      <p>{t("check.how.promise")}</p>
      <p>{t("check.how.limits")}</p>
    </details>
  );
}
