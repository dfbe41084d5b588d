// What follows a seated player to the other screens, and through a lost connection.
import { useEffect } from "preact/hooks";
import { Control, Phase } from "#v1/table";
import type { AtTable } from "../games/game";
import { minutes, seconds } from "../i18n/format";
import { t } from "../i18n/template";
import { followedRoom } from "../navigation";
import { session } from "../net/session";
import { path } from "../router";
import { useTicking } from "../ui/hooks";
import { isSolo } from "./occupants";
import { usePause } from "./pause";
import { playSound } from "./sound";
import type { Table } from "./table";
import "./off-table.css";

/** On any screen but the table: pauses a game against bots, or else calls the player to a turn. */
export function OffTable() {
  const table = seatedTable();
  const isElsewhere = !!table && !/^\/(play|watch)\//.test(path.value);
  usePause(table, isElsewhere);
  const isCalled = isElsewhere && isOwnTurn(table) && !table.actions?.pause.forReading.value;
  useEffect(() => {
    if (isCalled) playSound("turn");
  }, [isCalled]);
  if (!isElsewhere) return null;
  const href = `/play/${table.shown.value.roomId}`;
  if (table.view.pauseLeftMs) {
    return (
      <a class="button primary off-table" href={href}>
        <small>{t("back.game")}</small>
        {t("pause.on")}
      </a>
    );
  }
  return isCalled ? (
    <a class="button primary off-table urgent" href={href}>
      <small>{t("back.game")}</small>
      <TurnCall table={table} />
    </a>
  ) : null;
}

export function isOwnTurn(table: Table): boolean {
  const { phase, prompt, seats } = table.view;
  const inControl = seats[table.seat - 1]?.control === Control.HUMAN;
  return phase === Phase.RUNNING && inControl && prompt?.seat === table.seat;
}

export function TurnCall({ table }: AtTable) {
  useTicking();
  const count = seconds((table.view.prompt?.leftMs ?? 0) - table.sinceShown());
  return (
    <span>
      <span role="alert">{t("turn.yours")}</span>
      {" · "}
      <span role="timer">{t("seconds", { count })}</span>
    </span>
  );
}

/** How long the seat waits, while the page has no connection. */
export function HeldSeat() {
  useTicking();
  const table = seatedTable();
  const staleAt = table?.actions?.staleAt.value;
  const plan = table?.view.setup?.plan;
  // In a stall the player is connected, and no hold runs.
  const isCutOff = !session.online.value || session.silentAt.value !== undefined;
  if (!plan || staleAt === undefined || !isCutOff) return null;
  const holdMs = (isSolo(table.shown.value) && plan.soloHoldMs) || plan.holdMs;
  const leftMs = holdMs - (performance.now() - staleAt) * table.animator.speed;
  return (
    <small class="held-seat" role="timer">
      {leftMs > 0 ? t("seat.own_held", { left: minutes(leftMs) }) : t("seat.own_overdue")}
    </small>
  );
}

function seatedTable(): Table | undefined {
  const table = followedRoom.value?.table.value;
  return table?.seat && !table.ended ? table : undefined;
}
