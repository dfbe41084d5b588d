import { isRefused, Refused } from "@roundtrip/client";
import { GatewayService } from "#v1/gateway";
import { RefusalCode } from "#v1/refusal";
import { startingSeat } from "../table/occupants";
import type { Table } from "../table/table";
import { session } from "./session";

/** Whether the history lacks private events of the player's up to update `number`. */
export function lacksOwnEvents(table: Table, number: number): boolean {
  return !!table.game.trades && startingSeat(table) > 0 && table.history.ownContiguous < number;
}

/** Adds them to the history. If the service cannot answer just now, they stay lacking. */
export async function fetchOwnEvents(table: Table, number: number): Promise<void> {
  const { history } = table;
  const { roomId } = table.latest.peek();
  try {
    while (lacksOwnEvents(table, number)) {
      const request = { roomId, after: history.ownContiguous };
      const page = await session.call(GatewayService.method.getOwnEvents, request);
      history.addOwn(page.entries, page.nextAfter || number);
    }
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (!isRefused(error, RefusalCode.UNAVAILABLE, RefusalCode.TOO_FAST, RefusalCode.MALFORMED)) {
      history.addOwn([], number);
    }
  }
}
