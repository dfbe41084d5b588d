// The page's own board and playback, fed from the admin service.
import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { useEffect } from "preact/hooks";
import { writeReplay } from "#page/dice/replay-file";
import { GAMES, loadGame } from "#page/games/registry";
import { minutes } from "#page/i18n/format";
import { t } from "#page/i18n/template";
import { PlaybackButtons } from "#page/replay/controls";
import { Playback } from "#page/replay/playback";
import { MomentList, Timeline } from "#page/replay/timeline";
import { HistoryTab } from "#page/table/history-tab";
import { Seats } from "#page/table/seats";
import { Table } from "#page/table/table";
import { Button } from "#page/ui/button";
import { saveFile } from "#page/ui/save-file";
import { AdminService } from "#v1/admin";
import { RefusalCode } from "#v1/refusal";
import type { Replay } from "#v1/replay";
import { call } from "../api";
import { text } from "../text";
import { Loaded, useLoaded } from "../ui/query";
import { Empty, Panel } from "../ui/screen";
import "#page/table/table.css";
import "./games.css";

/** A place in a game: an update's number where that is known, and otherwise a time. */
export interface ReplayPoint {
  number?: number;
  at?: Timestamp;
}

interface Props {
  roomId: string;
  beganAt?: Timestamp;
  /** Without it, the replay opens at its end. */
  point?: ReplayPoint;
}

export function ReplayPanel({ roomId, beganAt, point }: Props) {
  const query = useLoaded(() => fetchReplay(roomId), roomId, { once: true });
  const { replay, playback } = query.value ?? {};
  useEffect(() => () => playback?.seek(1), [playback]);
  useEffect(() => {
    if (replay) playback?.seek(numberAt(replay, beganAt, point));
  }, [playback, !!beganAt, point]);
  const isRunning = replay && !replay.updates.at(-1)?.table?.seed.length;
  const save = () => replay && saveFile(`roundtrip-${roomId}.json`, writeReplay(replay));
  return (
    <Panel
      class="replay-panel"
      title={t("replay.title")}
      note={isRunning ? t("replay.still_on") : undefined}
      actions={
        replay && (
          <div class="chips">
            {isRunning && <Button onPress={query.reload}>{text("replay.refresh")}</Button>}
            <Button icon="download" onPress={save}>
              {text("replay.download")}
            </Button>
          </div>
        )
      }
    >
      {query.refusal?.code === RefusalCode.ROOM_GONE ? (
        <Empty>{t("replay.gone")}</Empty>
      ) : (
        <Loaded query={query}>
          {() =>
            playback ? <Viewer playback={playback} /> : <Empty>{t("refusal.no_such_game")}</Empty>
          }
        </Loaded>
      )}
    </Panel>
  );
}

function Viewer({ playback }: { playback: Playback }) {
  const { table } = playback;
  const { round, timeMs } = table.view;
  return (
    <>
      <div class="replay-table">
        <Seats table={table} />
        <div class="board-area">
          <table.game.Board table={table} />
        </div>
      </div>
      <div class="playback">
        <div class="row">
          <PlaybackButtons playback={playback} />
        </div>
        <Timeline playback={playback} />
        <div class="row">
          <span class="muted-text one-line">
            {t("round", { round })} · {minutes(timeMs)}
          </span>
          <MomentList playback={playback} />
        </div>
      </div>
      <details>
        <summary>{t("sheet.history")}</summary>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
        <div class="replay-history" tabIndex={0}>
          <HistoryTab table={table} />
        </div>
      </details>
    </>
  );
}

/** There is no `playback` of a game that the page cannot draw. */
async function fetchReplay(roomId: string): Promise<{ replay?: Replay; playback?: Playback }> {
  const { replay } = await call(AdminService.method.getGameReplay, { roomId });
  const [board, update] = [replay?.board, replay?.updates[0]];
  if (!replay || !board || !update || !(board.game in GAMES)) return { replay };
  const table = new Table({ board, game: await loadGame(board.game), update });
  return { replay, playback: new Playback(table, replay.updates) };
}

function numberAt({ updates }: Replay, beganAt?: Timestamp, { number, at }: ReplayPoint = {}) {
  if (number) return Math.min(number, updates.length);
  if (!beganAt || !at) return updates.length;
  // Updates hold only game time, so after a pause this is late by the pause's length.
  const timeMs = timestampMs(at) - timestampMs(beganAt);
  return updates.findLast(({ table }) => (table?.timeMs ?? 0) <= timeMs)?.number ?? 1;
}
