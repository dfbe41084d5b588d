import { effect } from "@preact/signals";
import { brand } from "./brand";
import { t } from "./i18n/template";
import { followedRoom } from "./navigation";

/** Marks the tab's title when it is the player's turn. */
export function showTurnInTitle(): void {
  effect(() => {
    const update = followedRoom.value?.table.value?.latest.value;
    const isTurn = update?.own && update.table?.prompt?.seat === update.own.seat;
    document.title = isTurn ? `● ${t("turn.yours")} · ${brand.name}` : brand.name;
  });
}
