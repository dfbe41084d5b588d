// Stores each game's commitment and this player's command ids, which the dice check compares with
// the server's record.
import { create } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { type Replay_Kept, Replay_KeptSchema } from "#v1/replay";
import { load, save } from "../storage";

const MAX_ROOMS = 40;

interface Note {
  roomId: string;
  seat: number;
  commitment: string;
  commandIds: string[];
}

const notes = () => load<Note[]>("kept", []);

/** Only a room's first commitment is kept: a later one is what the check is there to catch. */
export function noteCommitment(roomId: string, seat: number, commitment: Uint8Array): void {
  const all = notes();
  if (all.some((note) => note.roomId === roomId)) return;
  const note = { roomId, seat, commitment: base64Encode(commitment), commandIds: [] };
  save("kept", [...all, note].slice(-MAX_ROOMS));
}

export function noteAnswer(roomId: string, commandId: string): void {
  const all = notes();
  all.find((note) => note.roomId === roomId)?.commandIds.push(commandId);
  save("kept", all);
}

export function notesFor(roomId: string): Replay_Kept | undefined {
  const note = notes().find((note) => note.roomId === roomId);
  if (!note) return undefined;
  const { seat, commitment, commandIds } = note;
  return create(Replay_KeptSchema, { seat, commandIds, commitment: base64Decode(commitment) });
}
