import { MatchmakingService } from "#v1/matchmaking";
import type { AtTable } from "../games/game";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { useFetched } from "../ui/hooks";

/** What leaving a rated game now would cost, in points and in time to queue. */
export function LeaveCost({ table }: AtTable) {
  const { setup, seats } = table.view;
  if (!setup?.plan?.rated) return null;
  if (seats[table.seat - 1]?.bankrupt) return <p>{t("leave.settled")}</p>;
  return <Cost roomId={table.shown.value.roomId} />;
}

function Cost({ roomId }: { roomId: string }) {
  const { value: cost } = useFetched(
    () => session.call(MatchmakingService.method.getLeaveCost, { roomId }),
    roomId,
  );
  const points = !cost ? t("leave.rated") : t(cost.points ? "leave.points" : "leave.free", cost);
  const minutes = Math.ceil((cost?.queueWaitMs ?? 0) / 60000);
  return (
    <p class="warning" role="status">
      {points} {minutes > 0 && t("leave.wait", { minutes })}
    </p>
  );
}
