// Checks the dice of a table or a file, and saves replays. Loaded on first use.

import { create } from "@bufbuild/protobuf";
import type { Board } from "#v1/games";
import { type Replay, ReplaySchema } from "#v1/replay";
import { fetchHistory } from "../net/cache";
import type { Table } from "../table/table";
import { saveFile } from "../ui/save-file";
import { notesFor } from "./notes";
import { readReplay, writeReplay } from "./replay-file";
import { Fault, type Summary } from "./verdict";
import { verify } from "./verify";

export interface CheckResult {
  outcome: Summary | Fault;
  /** For the names of cards. */
  board?: Board;
}

export async function checkTable(table: Table): Promise<CheckResult> {
  return checkReplay(await replayOf(table));
}

export async function checkFile(file: Blob): Promise<CheckResult> {
  try {
    const replay = await readReplay(file);
    // Prefer this browser's own notes to those in the file, which anybody could have written.
    return checkReplay({
      ...replay,
      kept: notesFor(replay.updates[0]?.roomId ?? "") ?? replay.kept,
    });
  } catch (error) {
    // The browser could not read what was picked: a folder, or a file that has gone.
    if (error instanceof DOMException) return { outcome: new Fault("no_replay") };
    return { outcome: asFault(error) };
  }
}

export async function download(table: Table): Promise<void> {
  const name = `roundtrip-${table.board.game}-${table.latest.peek().roomId}.json`;
  saveFile(name, writeReplay(await replayOf(table)));
}

/** The updates that came live are used as they came, so what is checked is what was shown. */
async function replayOf({ board, history, latest }: Table): Promise<Replay> {
  const { roomId, number } = latest.peek();
  if (history.contiguous < number) history.add(await fetchHistory(roomId, history.contiguous));
  // A player's own part holds offers, which stay private.
  const updates = history.upTo(history.contiguous).map((update) => ({ ...update, own: undefined }));
  return create(ReplaySchema, { board, updates, kept: notesFor(roomId) });
}

function checkReplay(replay: Replay): CheckResult {
  try {
    return { outcome: verify(replay), board: replay.board };
  } catch (error) {
    return { outcome: asFault(error), board: replay.board };
  }
}

function asFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  throw error;
}
