import { BotLevel, type Occupant } from "#v1/table";
import { t } from "../i18n/template";

export const BOT_LEVELS = [BotLevel.EASY, BotLevel.NORMAL, BotLevel.HARD];

export function levelKey(level: BotLevel): string {
  return BotLevel[level]?.toLowerCase() ?? "normal";
}

/** A player's nickname, or a bot's level. */
export function occupantName(occupant: Occupant | undefined): string {
  const kind = occupant?.kind;
  return kind?.case === "bot" ? t(`bot.${levelKey(kind.value)}`) : (kind?.value?.nickname ?? "");
}

/** A bot's own name follows from its room, its level and how many of that level sit before it. */
export function nameAtSeat(occupants: (Occupant | undefined)[], seat: number, roomId: string) {
  const kind = occupants[seat - 1]?.kind;
  if (kind?.case !== "bot") return occupantName(occupants[seat - 1]);
  const before = occupants.slice(0, seat - 1).filter((other) => other?.kind.value === kind.value);
  const offset = [...roomId].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  const names = t("bot.names").split(", ");
  return names[(offset + kind.value + before.length * BOT_LEVELS.length) % names.length] ?? "";
}

export function BotTag() {
  return <span class="tag bot">BOT</span>;
}
