// What lies ahead of the token whose turn it is, and what its player is deciding.
import { shortMoney } from "../../i18n/format";
import { t } from "../../i18n/template";
import { describeDebt } from "../../table/debt";
import type { Table } from "../../table/table";
import { chanceOfToll, type SquareSummary, upcomingSquares } from "../../table/upcoming";
import type { Decision } from "../game";
import { deedName, kindName, labelOf } from "./texts";
import * as highway from "./view";

/** One more double than this goes to the Rest area. */
const WALKED_DOUBLES = 2;

export function upcoming(table: Table) {
  const { length } = highway.dataOf(table.board).squares;
  return upcomingSquares(
    (steps) => summaryOf(table, (highway.moverSquare(table) + steps) % length),
    highway.viewOf(table).doubles < WALKED_DOUBLES,
  );
}

export function decision(table: Table): Decision | undefined {
  const data = highway.dataOf(table.board);
  const { debt, tolls } = highway.viewOf(table);
  const square = highway.moverSquare(table);
  const deed = data.squares[square];
  const name = deedName(data, square);
  if (debt) return { facts: [describeDebt(table, debt)] };
  switch (table.view.prompt?.kind) {
    case "roll":
      return { facts: chanceOfToll(table, upcoming(table)) };
    case "buy":
      return { text: t("deciding.buy", { name }), facts: [t("price.is", deed)] };
    case "build":
      return {
        text: t("highway.deciding.build", { name }),
        facts: [t("highway.chip_price", deed), t("toll.is", { toll: tolls[square] })],
      };
    default:
      return undefined;
  }
}

function summaryOf(table: Table, square: number): SquareSummary {
  const data = highway.dataOf(table.board);
  const { owners, tolls, fund } = highway.viewOf(table);
  const { kind = 0, price = 0 } = data.squares[square] ?? {};
  const owner = owners[square] ?? 0;
  const summary = (key: string, figure = 0, charges = false) => ({
    name: labelOf(data, square),
    owner,
    effect: t(key, { amount: shortMoney(figure) }),
    charges,
  });
  if (owner === table.view.prompt?.seat) return summary("upcoming.own");
  if (owner) return summary("upcoming.toll", tolls[square], true);
  if (price) return summary("upcoming.price", price);
  switch (kindName(kind)) {
    case "start":
      return summary("upcoming.get", data.salary);
    case "scholarship":
      return summary("upcoming.get", fund || data.grant);
    case "donation":
      return summary("upcoming.pay", data.donation, true);
    case "card":
      return summary("upcoming.card");
    default:
      return summary("highway.upcoming.rest");
  }
}
