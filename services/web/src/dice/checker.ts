// The part of the page that is fetched when somebody first checks the dice or saves a replay.
import { create } from "@bufbuild/protobuf";
import type { Board } from "#v1/games";
import { type Replay, ReplaySchema } from "#v1/replay";
import { kept } from "../net/kept";
import { fetchHistory } from "../net/shelf";
import type { Table } from "../table/table";
import { check } from "./check";
import { readReplay, writeReplay } from "./file";
import { Fault, type Tally } from "./finding";

const DOWNLOAD_MS = 60000;

export interface Checked {
  finding: Tally | Fault;
  /** For the names of cards. */
  board?: Board;
}

export async function checkTable(table: Table): Promise<Checked> {
  return checked(await replayOf(table));
}

export async function checkFile(file: Blob): Promise<Checked> {
  try {
    const replay = await readReplay(file);
    // Whoever wrote the file, this browser's own notes are the better witness.
    return checked({ ...replay, kept: kept(replay.updates[0]?.roomId ?? "") ?? replay.kept });
  } catch (error) {
    // The browser could not read what was picked: a folder, or a file that has gone.
    if (error instanceof DOMException) return { finding: new Fault("no_replay") };
    return { finding: asFault(error) };
  }
}

export async function download(table: Table): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(writeReplay(await replayOf(table)));
  link.download = `roundtrip-${table.board.game}-${table.latest.peek().roomId}.json`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}

/** The updates that came live are used as they came, so what is checked is what was shown. */
async function replayOf({ board, history, latest }: Table): Promise<Replay> {
  const { roomId, number } = latest.peek();
  if (history.unbroken < number) history.add(await fetchHistory(roomId, history.unbroken));
  // A player's own part holds offers, which stay private.
  const updates = history.upTo(history.unbroken).map((update) => ({ ...update, own: undefined }));
  return create(ReplaySchema, { board, updates, kept: kept(roomId) });
}

function checked(replay: Replay): Checked {
  try {
    return { finding: check(replay), board: replay.board };
  } catch (error) {
    return { finding: asFault(error), board: replay.board };
  }
}

function asFault(error: unknown): Fault {
  if (error instanceof Fault) return error;
  throw error;
}
