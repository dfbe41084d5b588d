import type { Choice } from "#v1/table";
import { hasKey, t } from "../i18n/template";
import type { Confirmation } from "../ui/confirm";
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

/** A debt's first sale is confirmed. Its time is short, so each later one takes a single tap. */
export function confirmFirstSale(
  table: Table,
  question: string,
  sale: Choice,
): Confirmation | undefined {
  if (table.hasSoldInDebt) return undefined;
  return { question, warning: t("confirm.debt_sale.warning", sale), action: t("confirm.sell") };
}
