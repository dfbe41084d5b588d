// The profile's luck and play over a player's latest games.
import { Refused } from "@roundtrip/client";
import { useEffect, useState } from "preact/hooks";
import type { PastGame } from "#v1/matchmaking";
import type { Review_Seat } from "#v1/review";
import { t } from "../i18n/template";
import { shortDate } from "../player/rating-history";
import { Icon } from "../ui/icon";
import { averageOf } from "./average";
import { fetchReview, mayPass } from "./fetch";
import { type Breakdown, breakdownOf } from "./verdict";
import { Swing } from "./verdict-card";

const MAX_GAMES = 10;
const MAX_TRIES = 3;
const RETRY_MS = 5000;

interface Row extends Breakdown {
  past: PastGame;
  seat: Review_Seat;
}

interface Props {
  /** The latest first. */
  games: PastGame[];
  nameOf(game?: string): string;
}

export function RecentLuck({ games, nameOf }: Props) {
  const { rows, isLoading } = useRows(games.filter(({ rank }) => rank).slice(0, MAX_GAMES));
  if (!rows.length && !isLoading) return null;
  const longest = Math.max(50, ...rows.flatMap(({ luck, play }) => [luck, play].map(Math.abs)));
  const mean = averageOf(rows.map(({ seat }) => seat));
  const notes = rows.some(({ seat }) => seat.lostSeat) ? ["review.recent.without_bots"] : [];
  return (
    <section class="paper stack recent-luck" aria-labelledby="recent-luck">
      <h2 id="recent-luck">{t("review.recent")}</h2>
      {rows.length > 0 && (
        <div>
          <p class="luck-row heading" aria-hidden="true">
            <span>{t("review.luck")}</span>
            <span>{t("review.play")}</span>
          </p>
          {mean && (
            <p class="luck-row mean">
              <b>{t("review.recent.mean")}</b>
              <Swings {...mean} longest={longest} />
            </p>
          )}
          <ul>
            {rows.map(({ past, luck, play }) => (
              <li key={past.roomId}>
                <a class="luck-row" href={`/review/${past.roomId}`}>
                  <span>
                    <b>{nameOf(past.plan?.game)}</b>
                    <small>
                      {t(`rank.${past.rank}`)} ·{" "}
                      {past.lostSeat ? t("profile.lost_seat") : shortDate(past.endedAt)}
                    </small>
                  </span>
                  <Swings luck={luck} play={play} longest={longest} />
                  <Icon name="right" />
                </a>
              </li>
            ))}
          </ul>
        </div>
      )}
      <div role="status">
        {isLoading ? (
          <p class="loading muted-text">{t("review.recent.waiting")}</p>
        ) : (
          <p class="muted-text">
            {[...(mean?.sentences ?? []), ...notes].map((key) => t(key)).join(" ")}
          </p>
        )}
      </div>
    </section>
  );
}

function Swings({ luck, play, longest }: { luck: number; play: number; longest: number }) {
  return (
    <>
      <span class="sr-only">{t("review.luck")}</span>
      <Swing points={luck} longest={longest} />
      <span class="sr-only">{t("review.play")}</span>
      <Swing points={play} longest={longest} />
    </>
  );
}

/** Asks for one review at a time, since each may have to be worked out. */
function useRows(games: PastGame[]): { rows: Row[]; isLoading: boolean } {
  const key = games.map(({ roomId, seat }) => `${roomId} ${seat}`).join();
  const [found, setFound] = useState({ key, rows: [] as (Row | undefined)[] });
  useEffect(() => {
    const stop = new AbortController();
    const fill = async () => {
      const rows: (Row | undefined)[] = [];
      for (const past of games) {
        rows.push(await fetchRow(past, stop.signal));
        if (stop.signal.aborted) return;
        setFound({ key, rows: [...rows] });
      }
    };
    void fill();
    return () => stop.abort();
  }, [key]);
  const rows = found.key === key ? found.rows : [];
  return { rows: rows.filter((row) => row !== undefined), isLoading: rows.length < games.length };
}

/** Undefined for a game that has no review, or whose review the service cannot give just now. */
async function fetchRow(past: PastGame, signal: AbortSignal): Promise<Row | undefined> {
  for (let tries = 0; tries < MAX_TRIES && !signal.aborted; tries++) {
    try {
      const seat = (await fetchReview(past.roomId, signal)).seats[past.seat - 1];
      return seat && { past, seat, ...breakdownOf(seat) };
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (!mayPass(error.refusal)) break;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  return undefined;
}
