// Fetches immutable data. The games and the last board are cached; a room's history is not.

import { readHistory } from "@roundtrip/client";
import type { Board, GameInfo } from "#v1/games";
import { GatewayService } from "#v1/gateway";
import type { Update } from "#v1/table";
import { session } from "./session";

const { listGames, getBoard, getHistory } = GatewayService.method;

let games: GameInfo[] | undefined;
let lastBoard: Board | undefined;

export async function fetchGames(): Promise<GameInfo[]> {
  games ??= (await session.callAnonymous(listGames, {})).games;
  return games;
}

export async function fetchBoard(hash: string): Promise<Board> {
  const board =
    lastBoard?.hash === hash ? lastBoard : (await session.callAnonymous(getBoard, { hash })).board;
  if (!board) throw new Error(`No board came for ${hash}`);
  lastBoard = board;
  return board;
}

/** Every public update of a room from number `after` + 1 on. */
export function fetchHistory(roomId: string, after = 0): Promise<Update[]> {
  return readHistory((last) => session.callAnonymous(getHistory, { roomId, after: last }), after);
}
