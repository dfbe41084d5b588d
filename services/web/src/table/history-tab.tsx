import { useState } from "preact/hooks";
import type { Event } from "#v1/table";
import type { AtTable } from "../games/game";
import { describeEvent } from "../i18n/events";
import { minutes, money } from "../i18n/format";
import { t } from "../i18n/template";
import { Button, classes } from "../ui/button";
import { startingSeat } from "./occupants";
import type { Table } from "./table";
import "./history-tab.css";

const PAGE_SIZE = 200;

/** What has happened, latest first, with the player's own gains and losses beside it. */
export function HistoryTab({ table }: AtTable) {
  const [wanted, setWanted] = useState(PAGE_SIZE);
  const [isMoneyOnly, setMoneyOnly] = useState(false);
  const seat = startingSeat(table);
  const lines = table.history
    .upTo(table.shown.value.number)
    .flatMap((update) =>
      table.history.eventsOf(update).map((event, index) => ({
        key: `${update.number}.${index}`,
        event,
        change: changeOfCash(event, seat),
        timeMs: update.table?.timeMs ?? 0,
      })),
    )
    .filter(({ event, change }) => !isMoneyOnly || change || event.kind.case === "began");
  const latestFirst = lines.slice(-wanted).reverse();
  return (
    <div class="stack">
      {seat > 0 && (
        <Button
          class="history-filter"
          icon={isMoneyOnly ? "check" : "wallet"}
          pressed={isMoneyOnly}
          onPress={() => setMoneyOnly(!isMoneyOnly)}
        >
          {t("history.own_money")}
        </Button>
      )}
      <ol class="history-list">
        {latestFirst.map(({ key, event, change, timeMs }) => {
          const text = describeLine(table, event);
          return (
            text && (
              <li key={key} class={classes(event.kind.case === "turnBegan" && "turn")}>
                <time>{minutes(timeMs)}</time>
                <span>{text}</span>
                {change !== 0 && (
                  <b class={change > 0 ? "gain" : "loss"}>
                    {change > 0 && "+"}
                    {money(change)}
                  </b>
                )}
              </li>
            )
          );
        })}
      </ol>
      {lines.length > wanted && (
        <Button onPress={() => setWanted(wanted * 2)}>{t("sheet.earlier")}</Button>
      )}
    </div>
  );
}

function changeOfCash({ kind }: Event, seat: number): number {
  if (kind.case !== "paid" || !seat) return 0;
  const { payer, payee, amount } = kind.value;
  return amount * (+(payee === seat) - +(payer === seat));
}

function describeLine(table: Table, event: Event): string {
  const text = describeEvent(event, table);
  const data = table.board.data?.game.value;
  const hasCash = event.kind.case === "began" && data && "startingCash" in data;
  const figures = { ...data, ...table.view.setup?.plan?.options };
  return hasCash ? `${text} ${t("history.starting_cash", figures)}` : text;
}
