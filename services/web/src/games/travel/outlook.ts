// What lies ahead of the token whose turn it is, and what its player is deciding.
import { shortMoney } from "../../i18n/format";
import { t } from "../../i18n/template";
import { describeDebt } from "../../table/debt";
import type { Table } from "../../table/table";
import { chanceOfToll, type SquareSummary, upcomingSquares } from "../../table/upcoming";
import type { Decision } from "../game";
import { kindName } from "./texts";
import * as travel from "./view";

export function upcoming(table: Table) {
  const { length } = travel.dataOf(table.board).squares;
  return upcomingSquares((steps) => summaryOf(table, (moverSquare(table) + steps) % length));
}

export function decision(table: Table): Decision | undefined {
  const { kind, seat = 0 } = table.view.prompt ?? {};
  const data = travel.dataOf(table.board);
  const { debt } = travel.viewOf(table);
  const square = moverSquare(table);
  const group = travel.groupOf(table, square);
  if (debt) return { facts: [describeDebt(table, debt)] };
  if (kind === "roll") return { facts: chanceOfToll(table, upcoming(table)) };
  if (kind === "island") return { facts: [t("travel.island_fee", data)] };
  if (kind === "travel") return { facts: [t("travel.fare", data)] };
  if (kind === "buy" && group) {
    return {
      text: t("deciding.buy", { name: travel.nameOf(table, square) }),
      facts: [t("price.is", group), t("toll.is", { toll: group.tolls[0] })],
    };
  }
  const open = travel.citiesOf(table, seat).filter(({ level }) => level < travel.TOP_LEVEL);
  return { facts: open.map((city) => travel.nameOf(table, city.square)) };
}

function moverSquare(table: Table): number {
  return travel.viewOf(table).players[(table.view.prompt?.seat ?? 0) - 1]?.square ?? 0;
}

function summaryOf(table: Table, square: number): SquareSummary {
  const data = travel.dataOf(table.board);
  const { kind = 0, amount = 0 } = data.squares[square] ?? {};
  const { owner = 0, toll = 0 } = travel.cityOf(table, square) ?? {};
  const price = travel.groupOf(table, square)?.price;
  const summary = (key: string, figure = 0, charges = false) => ({
    name: travel.nameOf(table, square),
    owner,
    effect: t(key, { amount: shortMoney(figure) }),
    charges,
  });
  if (owner === table.view.prompt?.seat) return summary("upcoming.own");
  if (owner) return summary("upcoming.toll", toll, true);
  if (price) return summary("upcoming.price", price);
  switch (kindName(kind)) {
    case "start":
      return summary("upcoming.get", data.salary);
    case "bonus":
      return summary("upcoming.get", amount);
    case "tax":
      return summary("upcoming.pay", amount, true);
    case "event":
      return summary("upcoming.card");
    default:
      return summary(`travel.upcoming.${kindName(kind)}`);
  }
}
