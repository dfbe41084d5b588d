import { useEffect } from "preact/hooks";
import { MatchmakingService } from "#v1/matchmaking";
import { RefusalCode } from "#v1/refusal";
import { CheckDice } from "../dice/buttons";
import { session } from "../net/session";
import { followed, ownAddress } from "../net/whereabouts";
import { go, path, redirect } from "../router";
import { TableScreen } from "../table/screen";
import type { Table } from "../table/table";
import { Button } from "../ui/button";
import { Waiting } from "../ui/frame";
import { t } from "../words/template";

/** The room that is followed, for its players and its spectators alike. */
export function Play() {
  const room = followed.value;
  const table = room?.table.value;
  const hasLeft = room?.left.value && !ownAddress();
  useEffect(() => {
    if (hasLeft) go("/");
  }, [hasLeft]);
  // Somebody who comes back long after their game has ended is shown how it went.
  const isPutAway = !table && room?.gone.value?.code === RefusalCode.ROOM_GONE;
  useEffect(() => {
    if (isPutAway && path.peek().startsWith("/play/")) redirect(`/replay/${room?.id}`);
  }, [isPutAway]);
  // A finished game stays on the screen after its room has been put away.
  if (!table || (room?.gone.value && !table.ended)) return <Waiting refusal={room?.gone.value} />;
  return <TableScreen key={room?.id} table={table} afterwards={<Afterwards table={table} />} />;
}

function Afterwards({ table }: { table: Table }) {
  const { roomId } = table.shown.value;
  const rematch = () => session.call(MatchmakingService.method.rematch, { roomId });
  return (
    <>
      {table.seat > 0 && (
        <Button look="primary" onPress={rematch}>
          {t(session.place.value?.rematchOf === roomId ? "result.join_rematch" : "result.rematch")}
        </Button>
      )}
      <CheckDice table={table} />
      <a class="button" href={`/replay/${roomId}`}>
        {t("replay.title")}
      </a>
      <a class="button" href="/">
        {t("back.home")}
      </a>
    </>
  );
}
