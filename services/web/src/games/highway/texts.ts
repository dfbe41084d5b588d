// What squares, cards and sites are, in words, with the board's own figures.
import {
  type HighwayBoard,
  HighwayBoard_Effect,
  HighwayBoard_Facility,
  HighwayBoard_Kind,
  type HighwayBoard_Site,
} from "#v1/highway";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import type { Table } from "../../table/table";
import { dataOf } from "./view";

export function kindName(kind: HighwayBoard_Kind): string {
  return HighwayBoard_Kind[kind]?.toLowerCase() ?? "";
}

export function facilityName(facility: HighwayBoard_Facility): string {
  return HighwayBoard_Facility[facility]?.toLowerCase() ?? "";
}

/** Such as "Pangyo JC". */
export function siteName({ name, facility }: HighwayBoard_Site): string {
  return t(`highway.site.${facilityName(facility)}`, { name: localName(name) });
}

export function labelOf(data: HighwayBoard, square: number): string {
  return localName(data.squares[square]?.label ?? data.squares[square]?.name);
}

/** A label, with the deed's end where its route has two deeds. */
export function deedName(data: HighwayBoard, square: number): string {
  const { route, origin } = data.squares[square] ?? {};
  const label = labelOf(data, square);
  if (!route || data.squares.filter((other) => other.route === route).length < 2) return label;
  const end = localName(data.sites.find(({ id }) => id === origin)?.name);
  return t("highway.deed.from", { label, end });
}

export function squareEffect(data: HighwayBoard, square: number): string {
  return t(`highway.square.${kindName(data.squares[square]?.kind ?? 0)}`, data);
}

export function specialSquare(table: Table, square: number): string {
  const data = dataOf(table.board);
  return data.squares[square]?.price ? "" : squareEffect(data, square);
}

/** How this game is won, by the host's choice. */
export function goal(table: Table): string {
  const { victory = "timed", minutes } = table.view.setup?.plan?.options ?? {};
  return t(`highway.goal.${victory}`, { minutes });
}

export function cardEffect(data: HighwayBoard, id: string): string {
  const { effect = 0, value = 0 } = data.cards.find((each) => each.id === id) ?? {};
  const key = value < 0 ? "walk_back" : HighwayBoard_Effect[effect]?.toLowerCase();
  return t(`highway.card.${key}`, { value: Math.abs(value) });
}
