// Highway's part of a table, taken out of the envelopes that every game shares.
import { create } from "@bufbuild/protobuf";
import type { Board, Move } from "#v1/games";
import {
  type HighwayBoard,
  type HighwayBoard_Route,
  HighwayBoardSchema,
  type HighwayMove,
  type HighwayPreview,
  HighwayPreviewSchema,
  type HighwayView,
  HighwayViewSchema,
} from "#v1/highway";
import type { Choice } from "#v1/table";
import type { Table } from "../../table/table";

export type MoveKind = HighwayMove["kind"]["case"];

export function dataOf(board: Board): HighwayBoard {
  const game = board.data?.game;
  return game?.case === "highway" ? game.value : create(HighwayBoardSchema);
}

export function viewOf(table: Table): HighwayView {
  const game = table.shown.value.game?.game;
  return game?.case === "highway" ? game.value : create(HighwayViewSchema);
}

export function previewOf(choice: Choice | undefined): HighwayPreview {
  const game = choice?.preview?.game;
  return game?.case === "highway" ? game.value : create(HighwayPreviewSchema);
}

export function cashOf(table: Table, seat: number): number {
  return viewOf(table).players[seat - 1]?.cash ?? 0;
}

/** Where the token stands whose turn it is. */
export function moverSquare(table: Table): number {
  return viewOf(table).players[(table.view.prompt?.seat ?? 0) - 1]?.square ?? 0;
}

export function routeOf(data: HighwayBoard, square?: number): HighwayBoard_Route | undefined {
  return data.routes.find(({ id }) => id === data.squares[square ?? -1]?.route);
}

export function deedsOf(table: Table, seat: number): number[] {
  return viewOf(table).owners.flatMap((owner, square) => (owner === seat ? square : []));
}

export function kindOf(move: Move | undefined): HighwayMove["kind"] | undefined {
  return move?.game.case === "highway" ? move.game.value.kind : undefined;
}

export function choicesOf(table: Table, kind: MoveKind): Choice[] {
  return table.choices.filter(({ move }) => kindOf(move)?.case === kind);
}

/** The kind of the open prompt, if it is the player's. */
export function askedFor(table: Table): string | undefined {
  return table.asked ? table.view.prompt?.kind : undefined;
}

/** The routes on which the player has a deed, then the others. */
export function routesOwnFirst(table: Table): HighwayBoard_Route[] {
  const data = dataOf(table.board);
  const own = deedsOf(table, table.seat).map((square) => routeOf(data, square));
  return [...data.routes].sort((one, other) => +own.includes(other) - +own.includes(one));
}
