import { hasKey } from "../i18n/template";
import type { Table } from "./table";

interface Debt {
  amount: number;
  creditor: number;
  reason: string;
}

/** What is owed, for what and to whom. */
export function describeDebt(table: Table, debt: Debt): string {
  const key = `owed.${debt.reason}`;
  return table.say(hasKey(key) ? key : "owed", debt);
}
