import { useState } from "preact/hooks";
import { CheckDice, SaveReplay } from "../dice/buttons";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { ShareLink } from "../ui/share";
import type { Playback } from "./playback";
import "./replay.css";

interface Props {
  playback: Playback;
  showResult(): void;
}

export function ReplayControls({ playback, showResult }: Props) {
  const [sharing, setSharing] = useState(false);
  const { table, position, length } = playback;
  const playing = playback.playing.value;
  const toResult = () => {
    playback.seek(length);
    if (table.view.result) showResult();
  };
  // No button is disabled at either end, which would drop the keyboard's focus.
  return (
    <div class="replay">
      <div class="row">
        <input
          type="range"
          min={1}
          max={length}
          value={position}
          aria-label={t("replay.position")}
          onInput={(event) => playback.seek(event.currentTarget.valueAsNumber)}
        />
        <span class="position muted-text">
          {position}/{length}
        </span>
        <Button variant="quiet" icon="crown" label={t("result.show")} onPress={toResult} />
        <Button
          variant="quiet"
          icon="share"
          label={t("replay.share")}
          onPress={() => setSharing(true)}
        />
      </div>
      <div class="row">
        <Button icon="left" label={t("replay.back")} onPress={() => playback.seek(position - 1)} />
        <Button
          variant="primary"
          icon={playing ? "pause" : "play"}
          label={t(playing ? "replay.pause" : "replay.play")}
          onPress={() => (playing ? playback.pause() : playback.play())}
        />
        <Button icon="right" label={t("replay.step")} onPress={() => playback.step()} />
        <Button
          label={t("replay.speed", { speed: playback.speed.value })}
          onPress={() => playback.changeSpeed()}
        >
          {playback.speed.value}×
        </Button>
        <CheckDice table={table} />
      </div>
      {sharing && (
        <Dialog title={t("replay.share")} onClose={() => setSharing(false)}>
          <ShareLink
            link={session.link(`/replay/${table.latest.value.roomId}`)}
            label={t("replay.link")}
          />
          <SaveReplay table={table} />
        </Dialog>
      )}
    </div>
  );
}
