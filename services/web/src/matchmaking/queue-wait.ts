import { useState } from "preact/hooks";
import { MatchmakingService } from "#v1/matchmaking";
import { session } from "../net/session";
import { useFetched, useTicking } from "../ui/hooks";

const { getPlace, getProfile } = MatchmakingService.method;

/** How much longer the player must wait to queue, and a function that asks again. */
export function useQueueWait(): [number, () => void] {
  const [asked, setAsked] = useState(0);
  const { value: endsAt = 0 } = useFetched(async () => {
    // This has the service notice a game that the player has only just left.
    await session.call(getPlace, {});
    const { queueWaitMs } = await session.call(getProfile, {});
    return performance.now() + queueWaitMs;
  }, `${session.player.value?.id} ${asked}`);
  useTicking();
  return [Math.max(0, endsAt - performance.now()), () => setAsked((count) => count + 1)];
}
