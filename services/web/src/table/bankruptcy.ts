import { describeEvent } from "../i18n/events";
import type { Table } from "./table";

/** The charge that a bankrupt seat could not pay; empty until the history has it. */
export function bankruptcyReason(table: Table, seat: number): string {
  const event = table.history
    .upTo(table.shown.value.number)
    .find((update) => update.table?.seats[seat - 1]?.bankrupt)
    ?.events.find(({ kind }) => kind.case === "insolvent" && kind.value.payer === seat);
  return event ? describeEvent(event, table) : "";
}
