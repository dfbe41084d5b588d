import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Chat } from "../chat/panel";
import type { AtTable } from "../games/game";
import { minutes } from "../i18n/format";
import { t } from "../i18n/template";
import { rulesAddress } from "../matchmaking/options";
import { Announcement } from "../moderation/announcement";
import { playersAmong, ReportButton } from "../moderation/dialogs";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { ConfirmDialog } from "../ui/confirm";
import { Dialog } from "../ui/dialog";
import { BackToApp } from "../ui/exit";
import { useTicking } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { LanguageButton } from "../ui/layout";
import { ShareLink } from "../ui/share";
import { LeaveCost } from "./leave-cost";
import { isOwnTurn, TurnCall } from "./off-table";
import { PauseButton } from "./pause";
import { soundOn } from "./sound";
import { setTipsOn, tipsOn } from "./tips";

export function TopBar({ table, children }: AtTable & { children?: ComponentChildren }) {
  const [open, setOpen] = useState<"menu" | "leave">();
  const close = () => setOpen(undefined);
  const { roomId } = table.shown.value;
  return (
    <header class="top-bar">
      <Button variant="quiet" icon="menu" label={t("menu")} onPress={() => setOpen("menu")} />
      <GameClock table={table} />
      {children}
      <PauseButton table={table} />
      <Button
        variant="quiet"
        icon={soundOn.value ? "sound" : "muted"}
        label={t(soundOn.value ? "sound.off" : "sound.on")}
        onPress={() => {
          soundOn.value = !soundOn.value;
        }}
      />
      {table.actions && table.seat > 0 && <Chat roomId={roomId} occupants={table.occupants} />}
      {table.actions && <Announcement floating />}
      {open === "menu" && (
        <Dialog title={t("menu")} onClose={close}>
          {isOwnTurn(table) && (
            <Button variant="primary" onPress={close}>
              <TurnCall table={table} />
            </Button>
          )}
          <a
            class="button"
            href={rulesAddress(table.board.game, table.view.setup?.plan?.options, table.board.hash)}
          >
            <Icon name="book" />
            {t("rules")}
          </a>
          {table.seat > 0 && !table.ended && (
            <Button
              icon="bulb"
              onPress={() => {
                setTipsOn(!tipsOn.value);
                close();
              }}
            >
              {t(tipsOn.value ? "tips.off" : "tips.on")}
            </Button>
          )}
          <LanguageButton />
          <ReportButton players={playersAmong(table.occupants)} roomId={roomId} onOpen={close} />
          {!table.ended && table.actions && (
            <div class="field">
              {t("menu.watch_link")}
              <ShareLink link={session.link(`/watch/${roomId}`)} label={t("menu.watch_link")} />
            </div>
          )}
          <BackToApp />
          {table.seat > 0 && !table.ended && !session.isAccount && (
            <a class="button" href="/transfer">
              <Icon name="swap" />
              {t("transfer.title")}
            </a>
          )}
          {table.seat > 0 && !table.ended ? (
            <Button variant="danger" icon="exit" onPress={() => setOpen("leave")}>
              {t("leave.game")}
            </Button>
          ) : (
            <a class="button" href="/">
              {t("back.home")}
            </a>
          )}
        </Dialog>
      )}
      {open === "leave" && (
        <ConfirmDialog
          question={t("leave.question")}
          warning={t("leave.warning")}
          details={<LeaveCost table={table} />}
          action={t("leave")}
          cancel={t("leave.stay")}
          onConfirm={() => table.actions?.leave()}
          onClose={close}
        />
      )}
    </header>
  );
}

function GameClock({ table }: AtTable) {
  useTicking();
  const { timeMs, round, setup } = table.view;
  const now = timeMs + table.sinceShown();
  const isLast = !table.ended && !!setup?.lastRoundMs && now >= setup.lastRoundMs;
  const limit = isLast ? setup.hardStopMs : !table.ended && setup?.lastRoundMs;
  return (
    <div class="game-clock">
      <h1 class={isLast ? "last-round" : ""} aria-live={isLast ? "polite" : "off"}>
        {isLast ? t("round.last") : t("round", { round })}
      </h1>
      <span role="timer" aria-label={t("clock.game")}>
        <b>{minutes(now - (now % 1000))}</b>
        {!!limit && ` / ${minutes(limit)}`}
      </span>
    </div>
  );
}
