// The player's sanctions and the operator's announcement, as the Play stream tells them.
import { computed, signal } from "@preact/signals";
import type { Standing } from "#v1/conduct";
import { RefusalCode } from "#v1/refusal";
import { session } from "../net/session";

export const standing = signal<Standing | undefined>(undefined);

/** The refusal, for as long as the player is banned. */
export const ban = computed(() =>
  session.refusal.value?.code === RefusalCode.BANNED ? session.refusal.value : undefined,
);

export function startStanding(): void {
  session.listen((kind) => {
    if (kind.case === "welcome") standing.value = kind.value.standing;
    if (kind.case === "standing") standing.value = kind.value;
  });
}
