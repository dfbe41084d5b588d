// The controls of the pause, which net/pause.ts keeps.
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { AtTable } from "../games/game";
import { minutes } from "../i18n/format";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { useTicking } from "../ui/hooks";
import { isSolo } from "./occupants";
import type { Table } from "./table";

/** Pauses a game against bots for as long as `isReading`. */
export function usePause(table: Table | undefined, isReading = true): void {
  const pause = table?.actions?.pause;
  useLayoutEffect(() => (isReading ? pause?.whileReading() : undefined), [pause, isReading]);
}

export function isPaused(table: Table): boolean {
  const isOn = table.view.pauseLeftMs > 0 || !!table.actions?.pause.forReading.value;
  return isOn && isSolo(table.shown.value);
}

export function PauseButton({ table }: AtTable) {
  const pause = table.actions?.pause;
  useEffect(() => {
    // A phone may keep the connection through a call, and the turns would run out unseen.
    const onHidden = () => {
      const isPhone = matchMedia("(pointer: coarse)").matches;
      if (document.hidden && isPhone && isSolo(table.latest.peek())) pause?.begin();
    };
    document.addEventListener("visibilitychange", onHidden);
    return () => document.removeEventListener("visibilitychange", onHidden);
  }, [table]);
  if (!pause || !isSolo(table.shown.value)) return null;
  const isOn = isPaused(table);
  return (
    <Button
      variant="quiet"
      icon={isOn ? "play" : "pause"}
      label={t(isOn ? "pause.end" : "pause")}
      disabled={pause.forReading.value}
      onPress={() => (isOn ? pause.end() : pause.begin())}
    />
  );
}

/** In the prompt's place. */
export function PausedNotice({ table }: AtTable) {
  useTicking();
  const pause = table.actions?.pause;
  const left = minutes(table.view.pauseLeftMs - table.wallSinceShown());
  return (
    <>
      <p class="notice" role="status">
        {t("pause.on")}
      </p>
      <div class="answers">
        <Button variant="primary" icon="play" onPress={() => pause?.end()}>
          {t("pause.end")}
        </Button>
      </div>
      <p class="default" role="timer">
        {t("pause.left", { left })}
      </p>
    </>
  );
}
