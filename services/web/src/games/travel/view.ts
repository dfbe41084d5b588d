// Travel's part of a table, taken out of the envelopes that every game shares.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { type Board, type Move, MoveSchema } from "#v1/games";
import type { Choice } from "#v1/table";
import {
  type TravelBoard,
  type TravelBoard_Group,
  TravelBoardSchema,
  type TravelMove,
  type TravelMoveSchema,
  type TravelOwn,
  TravelOwnSchema,
  type TravelView,
  type TravelView_City,
  TravelViewSchema,
} from "#v1/travel";
import { localName } from "../../i18n/language";
import type { Table } from "../../table/table";

export type MoveKind = TravelMove["kind"]["case"];

export const TOP_LEVEL = 3;

/** The city that a build prompt opened with, which the others' moves must not change. */
const firstTargets = new WeakMap<Table, { prompt?: number; square?: number }>();

export function dataOf(board: Board): TravelBoard {
  const game = board.data?.game;
  return game?.case === "travel" ? game.value : create(TravelBoardSchema);
}

export function viewOf(table: Table): TravelView {
  const game = table.shown.value.game?.game;
  return game?.case === "travel" ? game.value : create(TravelViewSchema);
}

export function ownOf(table: Table): TravelOwn {
  const game = table.shown.value.own?.game?.game;
  return game?.case === "travel" ? game.value : create(TravelOwnSchema);
}

export function cashOf(table: Table, seat: number): number {
  return viewOf(table).players[seat - 1]?.cash ?? 0;
}

/** Where the player's own token stands. */
export function standingOn(table: Table): number {
  return viewOf(table).players[table.seat - 1]?.square ?? 0;
}

export function nameOf(table: Table, square: number): string {
  return localName(dataOf(table.board).squares[square]?.name);
}

export function groupOf(table: Table, square: number): TravelBoard_Group | undefined {
  const { groups, squares } = dataOf(table.board);
  return groups.find(({ id }) => id === squares[square]?.group);
}

/** Unset unless somebody owns it. */
export function cityOf(table: Table, square: number): TravelView_City | undefined {
  return viewOf(table).cities.find((city) => city.square === square);
}

export function citiesOf(table: Table, seat: number): TravelView_City[] {
  return viewOf(table).cities.filter(({ owner }) => owner === seat);
}

export function kindOf(move: Move | undefined): TravelMove["kind"] | undefined {
  return move?.game.case === "travel" ? move.game.value.kind : undefined;
}

export function squareOf(move: Move | undefined): number | undefined {
  const value = kindOf(move)?.value;
  return value && "square" in value ? value.square : undefined;
}

/** The player's choices of one kind; at one square, if that is given. */
export function choicesOf(table: Table, kind: MoveKind, square?: number): Choice[] {
  return table.choices.filter(
    ({ move }) =>
      kindOf(move)?.case === kind && (square === undefined || squareOf(move) === square),
  );
}

/** The cities among which the player's open prompt asks to choose. */
export function targetsOf(table: Table): number[] {
  const sales = viewOf(table).debt ? choicesOf(table, "sell") : [];
  const choices = [...choicesOf(table, "build"), ...choicesOf(table, "fly"), ...sales];
  return [...new Set(choices.flatMap(({ move }) => squareOf(move) ?? []))].sort((a, b) => a - b);
}

/** The square whose card is open: the one tapped, or else the one that the prompt is about. */
export function focusOf(table: Table): number | undefined {
  if (table.picked.value !== undefined || !table.asked) return table.picked.value;
  const kind = table.view.prompt?.kind;
  if (kind === "buy") return standingOn(table);
  if (kind !== "build") return undefined;
  const targets = targetsOf(table);
  const prompt = table.view.prompt?.id;
  if (firstTargets.get(table)?.prompt !== prompt) {
    const square = targets.includes(standingOn(table)) ? standingOn(table) : targets[0];
    firstTargets.set(table, { prompt, square });
  }
  return firstTargets.get(table)?.square;
}

export function moveOf(kind: MessageInitShape<typeof TravelMoveSchema>["kind"]): Move {
  return create(MoveSchema, { game: { case: "travel", value: { kind } } });
}
