// Fetches what seldom or never changes. The games and the last board are cached; a history is not.

import { Refused, readHistory } from "@roundtrip/client";
import type { Board, GameInfo } from "#v1/games";
import { GatewayService } from "#v1/gateway";
import type { Update } from "#v1/table";
import { session } from "./session";

const { listGames, getBoard, getHistory } = GatewayService.method;

/** An operator may add or edit a board while the page is open. */
const GAMES_FRESH_MS = 30_000;

let games: GameInfo[] | undefined;
let gamesFetchedAt = 0;
let lastBoard: Board | undefined;

export async function fetchGames(): Promise<GameInfo[]> {
  if (games && Date.now() - gamesFetchedAt < GAMES_FRESH_MS) return games;
  try {
    games = (await session.callAnonymous(listGames, {})).games;
    gamesFetchedAt = Date.now();
  } catch (error) {
    if (!games || !(error instanceof Refused)) throw error;
  }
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
