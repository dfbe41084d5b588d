import { Refused, readReview, unavailable } from "@roundtrip/client";
import { GatewayService } from "#v1/gateway";
import { type Refusal, RefusalCode } from "#v1/refusal";
import type { Review } from "#v1/review";
import { loadGame } from "../games/registry";
import { fetchBoard, fetchHistory } from "../net/cache";
import { session } from "../net/session";
import { Table } from "../table/table";
import { loadStyles } from "./assets";

const MAX_CACHED = 30;

export interface ReviewedGame {
  review: Review;
  /** At the end of the game: its names, board and result. */
  table: Table;
}

/** A review never changes. */
const cached = new Map<string, Review>();

/** Waits while the review is being worked out, until `signal` is aborted. Fails with `Refused`. */
export async function fetchReview(roomId: string, signal: AbortSignal): Promise<Review> {
  const ask = () => {
    if (signal.aborted) throw new Refused(unavailable());
    return session.callAnonymous(GatewayService.method.getReview, { roomId });
  };
  const [review] = await Promise.all([cached.get(roomId) ?? readReview(ask), loadStyles()]);
  cached.set(roomId, review);
  for (const oldest of [...cached.keys()].slice(0, -MAX_CACHED)) cached.delete(oldest);
  return review;
}

export async function fetchReviewedGame(id: string, signal: AbortSignal): Promise<ReviewedGame> {
  const review = await fetchReview(id, signal);
  const update = (await fetchHistory(id, (review.turns.at(-1)?.update ?? 1) - 1)).at(-1);
  const setup = update?.table?.setup;
  if (!update || !setup?.plan) throw new Refused(unavailable());
  const [board, game] = await Promise.all([fetchBoard(setup.boardHash), loadGame(setup.plan.game)]);
  return { review, table: new Table({ board, game, update }) };
}

/** Asking again later may bring the review. */
export function mayPass({ code, retryAfterMs }: Refusal): boolean {
  return code === RefusalCode.UNAVAILABLE || retryAfterMs > 0;
}
