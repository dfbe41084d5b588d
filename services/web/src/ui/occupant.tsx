import { BotLevel, type Occupant } from "#v1/table";
import { t } from "../i18n/template";

export const BOT_LEVELS = [BotLevel.EASY, BotLevel.NORMAL, BotLevel.HARD];

export function levelKey(level: BotLevel): string {
  return BotLevel[level]?.toLowerCase() ?? "normal";
}

export function occupantName(occupant: Occupant | undefined): string {
  const kind = occupant?.kind;
  return kind?.case === "bot" ? t(`bot.${levelKey(kind.value)}`) : (kind?.value?.nickname ?? "");
}

export function BotTag() {
  return <span class="tag bot">BOT</span>;
}
