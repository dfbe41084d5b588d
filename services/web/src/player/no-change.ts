import { NoChange, type PastGame } from "#v1/matchmaking";
import { hasKey, t } from "../i18n/template";

/** Why a rated game left the player's rating as it was; empty if it did not. */
export function describeNoChange({ noChange }: PastGame): string {
  const key = `no_change.${NoChange[noChange]?.toLowerCase()}`;
  return hasKey(key) ? t(key) : "";
}
