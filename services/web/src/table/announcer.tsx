import { useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Event } from "#v1/table";
import type { AtTable } from "../games/game";
import { describeEvent } from "../i18n/events";
import { t } from "../i18n/template";
import { playSound } from "./sound";

/** Announces events to screen readers, and plays their sounds. */
export function Announcer({ table }: AtTable) {
  const { animator } = table;
  const recent = animator.recentEvents.value;
  const lastPlayedKey = useRef(recent.at(-1)?.key ?? 0);
  useEffect(() => {
    for (const { key, value } of recent)
      if (key > lastPlayedKey.current) soundEvent(value, table.seat);
    lastPlayedKey.current = recent.at(-1)?.key ?? 0;
  }, [recent]);
  const isTrading = table.game.trades?.isOpen(table);
  useEffect(() => {
    if (isTrading) playSound("card");
  }, [isTrading]);
  useSignalEffect(() => animator.dice.value && playSound("dice"));
  useSignalEffect(() => {
    if (Object.keys(animator.tokens.value).length) playSound("step");
  });
  return (
    <div class="sr-only">
      <div role="log" aria-label={t("sheet.history")}>
        {recent.map(({ key, value }) => (
          <p key={key}>{describeEvent(value, table)}</p>
        ))}
      </div>
      <p role="status">{table.asked && `${t("turn.yours")}: ${table.game.question(table)}`}</p>
    </div>
  );
}

function soundEvent({ kind }: Event, seat: number): void {
  if (kind.case === "drew") playSound("card");
  if (!seat) return;
  if (kind.case === "turnBegan" && kind.value.seat === seat) playSound("turn");
  if (kind.case === "paid" && kind.value.payee === seat) playSound("gain");
  if (kind.case === "paid" && kind.value.payer === seat) playSound("loss");
}
