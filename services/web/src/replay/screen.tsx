import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { RefusalCode } from "#v1/refusal";
import { CheckDice } from "../dice/buttons";
import { loadGame } from "../games/registry";
import { t } from "../i18n/template";
import { fetchBoard, fetchHistory } from "../net/cache";
import { fetchOwnEvents } from "../net/own-events";
import { session } from "../net/session";
import { ReviewLink } from "../review/link";
import { TableScreen } from "../table/screen";
import { Table } from "../table/table";
import { ExitButton } from "../ui/exit";
import { useFetched } from "../ui/hooks";
import { Layout, LoadingScreen, MessageScreen } from "../ui/layout";
import { AbandonedDialog } from "./abandoned";
import { updateInAddress } from "./address";
import { ReplayControls } from "./controls";
import { Playback } from "./playback";

const PERMANENT_REFUSALS = [RefusalCode.ROOM_GONE, RefusalCode.MALFORMED];

export function ReplayScreen({ roomId }: { roomId: string }) {
  const { value: playback, refusal } = useFetched(() => fetchPlayback(roomId), roomId);
  useEffect(() => () => playback?.seek(1), [playback]);
  useLayoutEffect(() => {
    const open = () => updateInAddress() && playback?.show(updateInAddress());
    open();
    addEventListener("hashchange", open);
    return () => removeEventListener("hashchange", open);
  }, [playback]);
  useEffect(() => {
    if (playback) void fetchOwnEvents(playback.table, playback.length);
  }, [playback, session.player.value?.id]);
  if (refusal && PERMANENT_REFUSALS.includes(refusal.code))
    return <MessageScreen text={t("replay.gone")} />;
  if (playback === null) return <GameInProgress roomId={roomId} />;
  if (!playback) return <LoadingScreen refusal={refusal} />;
  return (
    <TableScreen
      key={roomId}
      table={playback.table}
      controls={(showResult) => <Controls playback={playback} showResult={showResult} />}
      tools={playback.hasResult && <ReviewLink roomId={roomId} short />}
      resultActions={
        <>
          <CheckDice table={playback.table} />
          <ExitButton />
        </>
      }
    />
  );
}

function Controls({ playback, showResult }: { playback: Playback; showResult(): void }) {
  const [explaining, setExplaining] = useState(false);
  const { table } = playback;
  return (
    <>
      <ReplayControls
        playback={playback}
        showResult={() => (table.view.result ? showResult() : setExplaining(true))}
      />
      {explaining && <AbandonedDialog table={table} onClose={() => setExplaining(false)} />}
    </>
  );
}

/** Null while the game is being played. */
async function fetchPlayback(roomId: string): Promise<Playback | null> {
  const updates = await fetchHistory(roomId);
  const [update] = updates;
  const setup = update?.table?.setup;
  if (!update || !setup?.plan || !updates.at(-1)?.table?.seed.length) return null;
  const [board, game] = await Promise.all([fetchBoard(setup.boardHash), loadGame(setup.plan.game)]);
  return new Playback(new Table({ board, game, update }), updates);
}

export function GameInProgress({ roomId }: { roomId: string }) {
  return (
    <Layout class="narrow">
      <section class="paper stack centred">
        <h1>{t("replay.still_on")}</h1>
        <a class="button primary" href={`/watch/${roomId}`}>
          {t("invitation.watch")}
        </a>
      </section>
    </Layout>
  );
}
