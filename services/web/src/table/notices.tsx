// Why the player has no prompt: the game is over or paused, or a bot has the seat.
import type { ComponentChildren } from "preact";
import { Control, Phase } from "#v1/table";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { ExitButton } from "../ui/exit";
import { bankruptcyReason } from "./bankruptcy";
import { PausingLesson } from "./lessons";
import { isLost, startingSeat } from "./occupants";
import { isPaused, PausedNotice } from "./pause";
import type { Table } from "./table";

/** Undefined while the game simply goes on. `whenOver` is shown once there is a result. */
export function noticeOf(table: Table, whenOver: ComponentChildren): ComponentChildren {
  const { phase, seats } = table.view;
  const seat = startingSeat(table);
  const own = seats[seat - 1];
  if (phase === Phase.OVER) return <Notice text={t("event.ended")}>{whenOver}</Notice>;
  if (phase === Phase.CLOSED || isLost(table, seat)) {
    const isAbandoned = seats.every(({ control }) => control === Control.BOT);
    const closed = isAbandoned ? "closed.abandoned" : "closed";
    return (
      <Notice text={t(phase === Phase.CLOSED ? closed : "seat.lost")}>
        <ExitButton />
      </Notice>
    );
  }
  if (isPaused(table)) {
    const Paused = table.actions?.pause.forReading.value ? PausingLesson : PausedNotice;
    return <Paused table={table} />;
  }
  if (own?.control !== Control.STAND_IN || own.bankrupt) return undefined;
  if (own.resuming) return <Notice text={t("away.resuming")} />;
  const pending = !!table.actions?.pending.value.length;
  return (
    <Notice text={t("away.notice")}>
      <Button variant="primary" pending={pending} onPress={() => table.actions?.resume()}>
        {t("away.resume")}
      </Button>
    </Notice>
  );
}

/** For the line under another seat's prompt. */
export function onlookerNote(table: Table): string {
  const seat = startingSeat(table);
  if (!table.view.seats[seat - 1]?.bankrupt) return seat ? "" : t("spectating");
  return `${bankruptcyReason(table, seat)} ${t(table.seat ? "bankrupt.notice" : "spectating")}`;
}

function Notice({ text, children }: { text: string; children?: ComponentChildren }) {
  return (
    <>
      <p class="notice" role="status">
        {text}
      </p>
      {children && <div class="answers">{children}</div>}
    </>
  );
}
