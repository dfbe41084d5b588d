import type { TravelDebt } from "#v1/travel";
import { t } from "../../i18n/template";
import { ChoiceButton } from "../../table/choice";
import { confirmFirstSale, describeDebt } from "../../table/debt";
import type { AtTable } from "../game";
import { Swatch } from "./art";
import * as travel from "./view";

export function DebtCard({ table, debt }: AtTable & { debt: TravelDebt }) {
  const cash = travel.cashOf(table, table.seat);
  return (
    <section class="debt" aria-label={t("travel.debt")}>
      <h2>{describeDebt(table, debt)}</h2>
      <progress max={debt.amount} value={cash} aria-label={t("cash.is", { cash })} />
      <ul>
        {travel.choicesOf(table, "sell").map((choice) => {
          const square = travel.squareOf(choice.move) ?? 0;
          const city = travel.cityOf(table, square);
          const question = table.say("travel.confirm.sell", city);
          return (
            <li key={square}>
              <ChoiceButton
                table={table}
                choice={choice}
                confirmation={confirmFirstSale(table, question, choice)}
              >
                <Swatch group={travel.groupOf(table, square)} /> {travel.nameOf(table, square)}{" "}
                {t("travel.debt.sell", city)}
              </ChoiceButton>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
