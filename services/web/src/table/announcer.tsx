import { useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Event } from "#v1/table";
import type { AtTable } from "../games/game";
import { tellEvent } from "../words/events";
import { t } from "../words/template";
import { sound } from "./sound";

/** What happens, for the ear: sentences for screen readers, and sounds. */
export function Announcer({ table }: AtTable) {
  const { stage } = table;
  const told = stage.told.value;
  const lastHeard = useRef(told.at(-1)?.key ?? 0);
  useEffect(() => {
    for (const { key, value } of told) if (key > lastHeard.current) soundEvent(value, table.seat);
    lastHeard.current = told.at(-1)?.key ?? 0;
  }, [told]);
  const isTrading = table.game.trades?.isOpen(table);
  useEffect(() => {
    if (isTrading) sound("card");
  }, [isTrading]);
  useSignalEffect(() => stage.dice.value && sound("dice"));
  useSignalEffect(() => {
    if (Object.keys(stage.tokens.value).length) sound("step");
  });
  return (
    <div class="unseen">
      <div role="log" aria-label={t("sheet.history")}>
        {told.map(({ key, value }) => (
          <p key={key}>{tellEvent(value, table)}</p>
        ))}
      </div>
      <p role="status">{table.asked && `${t("turn.yours")}: ${table.game.question(table)}`}</p>
    </div>
  );
}

function soundEvent({ kind }: Event, seat: number): void {
  if (kind.case === "drew") sound("card");
  if (kind.case === "ended") sound("end");
  if (!seat) return;
  if (kind.case === "turnBegan" && kind.value.seat === seat) sound("turn");
  if (kind.case === "paid" && kind.value.payee === seat) sound("gain");
  if (kind.case === "paid" && kind.value.payer === seat) sound("loss");
}
