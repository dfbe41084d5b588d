import { effect } from "@preact/signals";
import { followed } from "./net/whereabouts";
import { t } from "./words/template";

/** The tab's title calls a player who is looking elsewhere back to the game. */
export function callByTitle(): void {
  effect(() => {
    const update = followed.value?.table.value?.latest.value;
    const isTurn = update?.own && update.table?.prompt?.seat === update.own.seat;
    document.title = isTurn ? `● ${t("turn.yours")} · Roundtrip` : "Roundtrip";
  });
}
