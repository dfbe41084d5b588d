import { useState } from "preact/hooks";
import { t } from "../i18n/template";
import { describeMoment, type Moment } from "../table/moments";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Icon, type IconName } from "../ui/icon";
import type { Playback } from "./playback";

const ICONS: Record<Moment["kind"], IconName> = {
  hotel: "hotel",
  monopoly: "flag",
  toll: "won",
  island: "palm",
  route: "road",
  bankruptcy: "close",
  leader: "crown",
  last_round: "clock",
  win: "trophy",
};

/** The slider, with a mark at each big moment. */
export function Timeline({ playback }: { playback: Playback }) {
  const { position, length, moments } = playback;
  return (
    <div class="timeline">
      {moments.map(({ update, moment }, index) => (
        <Mark key={index} moment={moment} along={(update.number - 1) / (length - 1)} />
      ))}
      <input
        type="range"
        min={1}
        max={length}
        value={position}
        aria-label={t("replay.position")}
        onInput={(event) => playback.seek(event.currentTarget.valueAsNumber)}
      />
      <span class="position">
        {position}/{length}
      </span>
    </div>
  );
}

/** The marks are too close together to tap, so this lists them. */
export function MomentList({ playback }: { playback: Playback }) {
  const [open, setOpen] = useState(false);
  const show = (number: number) => {
    setOpen(false);
    playback.show(number);
  };
  return (
    <>
      <Button
        variant="quiet"
        icon="star"
        label={t("replay.moments")}
        onPress={() => setOpen(true)}
      />
      {open && (
        <Dialog title={t("replay.moments")} onClose={() => setOpen(false)}>
          <ol class="moment-list">
            {playback.moments.map(({ update, moment }, index) => {
              const { title, detail } = describeMoment(playback.table, moment);
              return (
                <li key={index}>
                  <Button variant="quiet" onPress={() => show(update.number)}>
                    <Mark moment={moment} />
                    <span class="what">
                      {title} <small>{detail}</small>
                    </span>
                    <small>{t("round", update.table)}</small>
                  </Button>
                </li>
              );
            })}
          </ol>
        </Dialog>
      )}
    </>
  );
}

function Mark({ moment, along }: { moment: Moment; along?: number }) {
  return (
    <span
      class={`moment-mark seat-${moment.seats[0] ?? 0}`}
      data-mark={moment.kind}
      style={{ "--along": along }}
    >
      <Icon name={ICONS[moment.kind]} />
    </span>
  );
}
