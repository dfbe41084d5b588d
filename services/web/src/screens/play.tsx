import { useEffect } from "preact/hooks";
import { MatchmakingService } from "#v1/matchmaking";
import { RefusalCode } from "#v1/refusal";
import { CheckDice } from "../dice/buttons";
import { exit } from "../embedding/host";
import { t } from "../i18n/template";
import { followedRoom, placePath } from "../navigation";
import { session } from "../net/session";
import { ReviewLink } from "../review/link";
import { navigate, path, redirect } from "../router";
import { TableScreen } from "../table/screen";
import type { Table } from "../table/table";
import { Button } from "../ui/button";
import { ExitButton } from "../ui/exit";
import { LoadingScreen } from "../ui/layout";

/** The game whose result was last shown here. An app's frame has no Back to return to it by. */
export const lastResult = { roomId: "" };

/** The room that is followed, for its players and its spectators alike. */
export function Play() {
  const room = followedRoom.value;
  const table = room?.table.value;
  const hasLeft = room?.left.value && !placePath();
  useEffect(() => {
    if (!hasLeft) return;
    navigate("/");
    exit.value = { reason: "gave-up" };
  }, [hasLeft]);
  // A player who returns after the room was archived is sent to its replay.
  const isArchived = !table && room?.unfollowReason.value?.code === RefusalCode.ROOM_GONE;
  useEffect(() => {
    if (isArchived && path.peek().startsWith("/play/")) redirect(`/replay/${room?.id}`);
  }, [isArchived]);
  // A finished game stays on the screen after its room is archived.
  if (!table || (room?.unfollowReason.value && !table.ended))
    return <LoadingScreen refusal={room?.unfollowReason.value ?? session.refusal.value} />;
  return (
    <TableScreen key={room?.id} table={table} resultActions={<ResultActions table={table} />} />
  );
}

function ResultActions({ table }: { table: Table }) {
  const { roomId } = table.shown.value;
  lastResult.roomId = roomId;
  const me = session.player.value?.id;
  const hasPlayed = table.occupants.some(
    ({ kind }) => kind.case === "player" && kind.value.id === me,
  );
  const rematch = () => session.call(MatchmakingService.method.rematch, { roomId });
  return (
    <>
      {hasPlayed && (
        <Button variant="primary" onPress={rematch}>
          {t(session.place.value?.rematchOf === roomId ? "result.join_rematch" : "result.rematch")}
        </Button>
      )}
      <ReviewLink roomId={roomId} />
      <CheckDice table={table} />
      <a class="button" href={`/replay/${roomId}`}>
        {t("replay.title")}
      </a>
      <ExitButton />
    </>
  );
}
