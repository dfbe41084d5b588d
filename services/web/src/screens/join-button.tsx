import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n/template";
import { followedRoom } from "../navigation";
import { session } from "../net/session";
import { LeaveCost } from "../table/leave-cost";
import { ConfirmButton } from "../ui/confirm";

/** Takes a seat in a lobby. A player who has one in a game gives that up first, and is asked. */
export function JoinButton({ disabled, join }: { disabled: boolean; join(): Promise<void> }) {
  const [hasAskedToLeave, setAskedToLeave] = useState(false);
  const isSeated = session.place.value?.kind.case === "room";
  const room = followedRoom.value;
  const table = room?.table.value;
  useEffect(() => {
    if (hasAskedToLeave && !isSeated) void join().finally(() => setAskedToLeave(false));
  }, [hasAskedToLeave, isSeated]);
  const leave = () => {
    room?.leave();
    setAskedToLeave(true);
  };
  const confirmation = {
    question: t("invitation.leave.question"),
    warning: t("leave.warning"),
    details: table && <LeaveCost table={table} />,
    action: t("leave"),
  };
  return (
    <>
      {isSeated && <p class="muted-text">{t("invitation.seated")}</p>}
      <ConfirmButton
        variant="primary"
        confirmation={isSeated ? confirmation : undefined}
        disabled={disabled || (isSeated && !table)}
        pending={hasAskedToLeave && (!isSeated || room?.left.value || !!room?.pending.value.length)}
        onPress={isSeated ? leave : join}
      >
        {t(isSeated ? "invitation.leave_and_join" : "invitation.join")}
      </ConfirmButton>
    </>
  );
}
