import { classes } from "../ui/button";
import { Icon } from "../ui/icon";
import { t } from "../words/template";
import type { Checked } from "./checker";
import { Fault } from "./finding";
import "./dice.css";

/** What the check found, in plain words. */
export function Report({ finding, board }: Checked) {
  const scope = board && { board, seatName: (seat: number) => `P${seat}` };
  if (finding instanceof Fault) {
    return (
      <div class={classes("stack dice-report", finding.isUncheckable ? "unsure" : "altered")}>
        <p class="verdict">
          <Icon name="close" />
          {t(finding.isUncheckable ? "check.unchecked" : "check.altered")}
        </p>
        <p>{t(`dice.${finding.verdict}`, finding.details, scope)}</p>
      </div>
    );
  }
  return (
    <div class="stack dice-report">
      <p class="verdict">
        <Icon name="check" />
        {t("dice.matches")}
      </p>
      <p>{t("dice.counts", finding)}</p>
      {finding.unknown > 0 && <p class="warning">{t("dice.unknown", finding)}</p>}
      <p class="faint">{t(finding.seat ? "dice.kept" : "dice.nothing_kept", finding)}</p>
      {finding.unsalted > 0 && <p class="faint">{t("dice.unsalted", finding)}</p>}
    </div>
  );
}

export function HowItWorks() {
  return (
    <details class="faint how-dice">
      <summary>{t("check.how")}</summary>
      <p>{t("check.how.promise")}</p>
      <p>{t("check.how.limits")}</p>
    </details>
  );
}
