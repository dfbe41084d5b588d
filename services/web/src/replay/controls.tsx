import { useState } from "preact/hooks";
import { CheckDice, SaveReplay } from "../dice/buttons";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { ShareLink } from "../ui/share";
import type { Playback } from "./playback";
import { MomentList, Timeline } from "./timeline";
import "./replay.css";

interface Props {
  playback: Playback;
  showResult(): void;
}

export function ReplayControls({ playback, showResult }: Props) {
  const [sharing, setSharing] = useState(false);
  const { table, length } = playback;
  const toResult = () => {
    playback.seek(length);
    showResult();
  };
  return (
    <div class="replay">
      <div class="row">
        <Timeline playback={playback} />
        <MomentList playback={playback} />
        <Button variant="quiet" icon="crown" label={t("result.show")} onPress={toResult} />
        <Button
          variant="quiet"
          icon="share"
          label={t("replay.share")}
          onPress={() => setSharing(true)}
        />
      </div>
      <div class="row">
        <PlaybackButtons playback={playback} />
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

export function PlaybackButtons({ playback }: { playback: Playback }) {
  const { position } = playback;
  const playing = playback.playing.value;
  // No button is disabled at either end, which would drop the keyboard's focus.
  return (
    <>
      <Button
        repeatable
        icon="left"
        label={t("replay.back")}
        onPress={() => playback.seek(position - 1)}
      />
      <Button
        variant="primary"
        icon={playing ? "pause" : "play"}
        label={t(playing ? "replay.pause" : "replay.play")}
        onPress={() => (playing ? playback.pause() : playback.play())}
      />
      <Button repeatable icon="right" label={t("replay.step")} onPress={() => playback.step()} />
      <Button
        repeatable
        label={t("replay.speed", { speed: playback.speed.value })}
        onPress={() => playback.changeSpeed()}
      >
        {playback.speed.value}×
      </Button>
    </>
  );
}
