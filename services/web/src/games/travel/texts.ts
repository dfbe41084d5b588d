// What squares and cards do, in words, with the board's own figures.
import { type TravelBoard, TravelBoard_Effect, TravelBoard_Kind } from "#v1/travel";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";

export function kindName(kind: TravelBoard_Kind): string {
  return TravelBoard_Kind[kind]?.toLowerCase() ?? "";
}

export function squareEffect(data: TravelBoard, square: number): string {
  const { kind = TravelBoard_Kind.REST, amount } = data.squares[square] ?? {};
  return t(`travel.square.${kindName(kind)}`, { ...data, amount });
}

export function cardEffect(data: TravelBoard, id: string): string {
  const card = data.cards.find((each) => each.id === id);
  if (!card) return "";
  const isBack = card.effect === TravelBoard_Effect.WALK && card.value < 0;
  const effect = isBack ? "walk_back" : TravelBoard_Effect[card.effect]?.toLowerCase();
  const place = localName(data.squares[card.value]?.name);
  return t(`travel.card.${effect}`, { value: Math.abs(card.value), place });
}
