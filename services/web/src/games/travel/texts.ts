// What squares, cards and trades do, in words, with the board's own figures.
import type { Event } from "#v1/table";
import { type TravelBoard, TravelBoard_Effect, TravelBoard_Kind } from "#v1/travel";
import { money } from "../../i18n/format";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import type { Table } from "../../table/table";
import { dataOf, nameOf } from "./view";

export function kindName(kind: TravelBoard_Kind): string {
  return TravelBoard_Kind[kind]?.toLowerCase() ?? "";
}

export function squareEffect(data: TravelBoard, square: number): string {
  const { kind = TravelBoard_Kind.REST, amount } = data.squares[square] ?? {};
  return t(`travel.square.${kindName(kind)}`, { ...data, amount });
}

export function specialSquare(table: Table, square: number): string {
  const data = dataOf(table.board);
  return data.squares[square]?.kind === TravelBoard_Kind.CITY ? "" : squareEffect(data, square);
}

/** The terms of an offer that was made or accepted. */
export function eventDetail(table: Table, { kind }: Event): string {
  const game = kind.case === "game" ? kind.value.game : undefined;
  const event = game?.case === "travel" ? game.value.kind : undefined;
  if (event?.case !== "offered" && event?.case !== "accepted") return "";
  const { proposer, receiver, terms } = event.value;
  const side = (seat: number, cash = 0, squares: number[] = []) => {
    const goods = [...(cash ? [money(cash)] : []), ...squares.map((at) => nameOf(table, at))];
    return table.say("travel.terms", {
      seat,
      goods: goods.join(" + ") || t("travel.terms.nothing"),
    });
  };
  const given = side(proposer, terms?.giveCash, terms?.give);
  return `${given} ${side(receiver, terms?.takeCash, terms?.take)}`;
}

export function cardEffect(data: TravelBoard, id: string): string {
  const card = data.cards.find((each) => each.id === id);
  if (!card) return "";
  const isBack = card.effect === TravelBoard_Effect.WALK && card.value < 0;
  const effect = isBack ? "walk_back" : TravelBoard_Effect[card.effect]?.toLowerCase();
  const place = localName(data.squares[card.value]?.name);
  return t(`travel.card.${effect}`, { value: Math.abs(card.value), place });
}
