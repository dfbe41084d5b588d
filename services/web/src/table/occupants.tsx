// Who is in each seat of a table.
import { Control, type Update } from "#v1/table";
import type { AtTable } from "../games/game";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { BotTag, levelKey } from "../ui/occupant";
import type { Table } from "./table";

/** The seat in which the player began, held or not; 0 for anybody else. */
export function startingSeat(table: Table): number {
  const me = session.player.value?.id;
  return (
    1 + table.occupants.findIndex(({ kind }) => kind.case === "player" && kind.value.id === me)
  );
}

/** The player is alone with bots, in a game that has not ended. */
export function isSolo({ table, own }: Update): boolean {
  const humans = table?.seats.filter(({ control }) => control !== Control.BOT);
  return !!own?.seat && !!table?.prompt && humans?.length === 1;
}

/** A bot has taken over a seat that a person was still playing. */
export function isLost(table: Table, seat: number): boolean {
  const state = table.view.seats[seat - 1];
  const isHuman = table.occupants[seat - 1]?.kind.case === "player";
  return isHuman && state?.control === Control.BOT && !state.retired;
}

/** "You" and "BOT", where they apply. `detailed` adds a bot's level, or that its player left. */
export function SeatTags({
  table,
  seat,
  detailed,
}: AtTable & { seat: number; detailed?: boolean }) {
  const { kind } = table.occupants[seat - 1] ?? {};
  const { control, bankrupt } = table.view.seats[seat - 1] ?? {};
  const standsIn = control === Control.STAND_IN && !bankrupt && !table.ended;
  const detail =
    kind?.case === "bot"
      ? t(`level.${levelKey(kind.value)}`)
      : isLost(table, seat) && t("profile.lost_seat");
  return (
    <>
      {seat === startingSeat(table) && <span class="tag you">{t("you")}</span>}
      {(detail || standsIn) && <BotTag />}
      {detailed && detail && <span class="tag">{detail}</span>}
    </>
  );
}
