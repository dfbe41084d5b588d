import { useState } from "preact/hooks";
import { t } from "../i18n/template";
import { replayAddress } from "../replay/address";
import { navigate } from "../router";
import { Icon } from "../ui/icon";
import { Token } from "../ui/token";
import { along, bandsOf, turnAfter } from "./bands";
import type { ReviewedGame } from "./fetch";
import { percent } from "./verdict";

/** The drawing's own units. It is stretched to fit, so its labels are outside it. */
const SIZE = 1000;
/** Numbered marks are at least this share of the width apart. */
const MARK_GAP = 0.08;

/** Each seat's chance through the game. A tap or Enter opens the replay there. */
export function ChanceGraph({ review, table, lowest }: ReviewedGame & { lowest: number }) {
  const { turns, roomId } = review;
  const last = turns.length - 1;
  const [index, setIndex] = useState(0);
  const turn = turns[index];
  if (!turn) return null;
  const bands = bandsOf(review, lowest, SIZE, SIZE);
  const points = review.turningPoints.map(({ update }) => along(turns, turnAfter(turns, update)));
  const indexAt = ({ clientX, currentTarget }: MouseEvent) => {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    return Math.round(last * Math.min(1, Math.max(0, (clientX - left) / width)));
  };
  const open = (at: number) => navigate(replayAddress(roomId, turns[at]?.update));
  const chance = (seat: number) => `${percent(turn.chances[seat - 1] ?? 0)}%`;
  const chances = table.seats.map((seat) => `${table.seatName(seat)} ${chance(seat)}`);
  return (
    <section class="paper stack" aria-labelledby="chances">
      <h2 id="chances">{t("review.graph")}</h2>
      <div class="chance-graph">
        <div class="marks" aria-hidden="true">
          {spread(points).map((at, number) => (
            <b key={number} class="point-number" style={{ "--along": at }}>
              {number + 1}
            </b>
          ))}
        </div>
        <div class="scale" aria-hidden="true">
          <span>100%</span>
          <span>50%</span>
          <span>0%</span>
        </div>
        <div class="chance-plot">
          <svg
            viewBox={`0 0 ${SIZE} ${SIZE}`}
            preserveAspectRatio="none"
            aria-hidden="true"
            onPointerMove={(event) => setIndex(indexAt(event))}
            onClick={(event) => open(indexAt(event))}
          >
            {bands.map(({ seat, area }) => (
              <path key={seat} class={`band seat-${seat}`} d={area} />
            ))}
            <path class="half" d={`M0 ${SIZE / 2}H${SIZE}`} />
            {bands.slice(0, -1).map(({ seat, edge }) => (
              <path key={seat} class={`edge seat-${seat}`} d={edge} />
            ))}
            <path class="point" d={points.map((at) => `M${at * SIZE} 0V${SIZE}`).join("")} />
            <path class="cursor" d={`M${along(turns, index) * SIZE} 0V${SIZE}`} />
          </svg>
          {bands.map(({ seat, startY }) => (
            <span key={seat} class="band-mark" style={{ top: `${(100 * startY) / SIZE}%` }}>
              <Token seat={seat} />
            </span>
          ))}
          <input
            type="range"
            min={0}
            max={last}
            value={index}
            aria-label={t("review.graph.slider")}
            aria-valuetext={`${t("round", turn)}: ${chances.join(", ")}`}
            onInput={(event) => setIndex(event.currentTarget.valueAsNumber)}
            onKeyDown={({ key }) => key === "Enter" && open(index)}
          />
        </div>
        <div class="rounds spread" aria-hidden="true">
          {[0, Math.round(last / 2), last].map((at, place) => (
            <span key={place}>{t("round", turns[at])}</span>
          ))}
        </div>
      </div>
      <ul class="chance-list">
        {table.seats.map((seat) => (
          <li key={seat} class="row">
            <Token seat={seat} />
            <bdi class="name">{table.occupantName(seat)}</bdi>
            <b>{chance(seat)}</b>
          </li>
        ))}
      </ul>
      <a class="button" href={replayAddress(roomId, turn.update)} data-repeatable>
        <Icon name="play" />
        {t("review.graph.open", turn)}
      </a>
      <p class="muted-text">{t("review.graph.help")}</p>
    </section>
  );
}

/** Moves marks that would overlap apart, keeping them within 0 and 1. */
export function spread(places: number[]): number[] {
  let before = -1;
  return places.map((place, index) => {
    before = Math.min(
      Math.max(place, before + MARK_GAP),
      1 - MARK_GAP * (places.length - 1 - index),
    );
    return before;
  });
}
