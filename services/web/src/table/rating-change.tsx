import { Refused } from "@roundtrip/client";
import { useEffect, useState } from "preact/hooks";
import { type GetProfileResponse, MatchmakingService } from "#v1/matchmaking";
import type { AtTable } from "../games/game";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { describeNoChange } from "../player/no-change";

/** Matchmaking records a result a moment after the game has ended. */
const RETRY_MS = [300, 1000, 2000, 4000, 8000, 16000, 30000];

/** What a rated game did to the rating of a seat's player. */
export function RatingChange({ table, seat }: AtTable & { seat: number }) {
  const { kind } = table.occupants[seat - 1] ?? {};
  const { roomId } = table.shown.value;
  const playerId = kind?.case === "player" ? kind.value.id : "";
  const profile = useProfileWith(playerId, roomId, table.actions ? RETRY_MS : []);
  const { game } = table.board;
  const rated = profile?.games.filter(({ plan }) => plan?.rated && plan.game === game) ?? [];
  const index = rated.findIndex((each) => each.roomId === roomId);
  const past = rated[index];
  if (!past) return null;
  if (past.noChange) return <p class="no-change">{describeNoChange(past)}</p>;
  const gained = past.pointsGained;
  const now = profile?.ratings.find((rating) => rating.game === game)?.points ?? 0;
  const after = rated.slice(0, index).reduce((points, later) => points - later.pointsGained, now);
  return (
    <p class="rating-change">
      {t("result.rating", { before: after - gained, after })}{" "}
      <b class={gained < 0 ? "loss" : "gain"}>{gained < 0 ? `−${-gained}` : `+${gained}`}</b>
    </p>
  );
}

function useProfileWith(playerId: string, roomId: string, retryMs: number[]) {
  const [profile, setProfile] = useState<GetProfileResponse>();
  useEffect(() => {
    let isActive = !!playerId;
    const fetch = async (tries: number) => {
      if (!isActive) return;
      try {
        const found = await session.call(MatchmakingService.method.getProfile, { playerId });
        if (found.games.some((past) => past.roomId === roomId)) return setProfile(found);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
      }
      if (tries < retryMs.length) setTimeout(() => fetch(tries + 1), retryMs[tries]);
    };
    void fetch(0);
    return () => {
      isActive = false;
    };
  }, [playerId, roomId]);
  return profile;
}
