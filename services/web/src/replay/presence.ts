import type { Table } from "../table/table";

/**
 * Every seat begins disconnected, until its player's stream reaches the new room. A replay does not
 * show that as an absence, unless it lasted long enough to miss a prompt.
 */
export function isStillArriving(table: Table, seat: number): boolean {
  if (table.actions) return false;
  return !table.history
    .upTo(table.shown.value.number)
    .flatMap(({ events }) => events)
    .some(
      ({ kind }) =>
        (kind.case === "disconnected" || kind.case === "timedOut") && kind.value.seat === seat,
    );
}
