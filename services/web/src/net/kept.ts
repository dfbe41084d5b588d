// What this browser notes during a game, so that the dice check can hold the server to it.
import { create } from "@bufbuild/protobuf";
import { base64Decode, base64Encode } from "@bufbuild/protobuf/wire";
import { type Replay_Kept, Replay_KeptSchema } from "#v1/replay";
import { load, save } from "../storage";

const MOST_ROOMS = 40;

interface Note {
  roomId: string;
  seat: number;
  commitment: string;
  commandIds: string[];
}

const notes = () => load<Note[]>("kept", []);

/** Only a room's first commitment is kept: a later one is what the check is there to catch. */
export function keepCommitment(roomId: string, seat: number, commitment: Uint8Array): void {
  const all = notes();
  if (all.some((note) => note.roomId === roomId)) return;
  const note = { roomId, seat, commitment: base64Encode(commitment), commandIds: [] };
  save("kept", [...all, note].slice(-MOST_ROOMS));
}

export function keepAnswer(roomId: string, commandId: string): void {
  const all = notes();
  all.find((note) => note.roomId === roomId)?.commandIds.push(commandId);
  save("kept", all);
}

export function kept(roomId: string): Replay_Kept | undefined {
  const note = notes().find((note) => note.roomId === roomId);
  if (!note) return undefined;
  const { seat, commitment, commandIds } = note;
  return create(Replay_KeptSchema, { seat, commandIds, commitment: base64Decode(commitment) });
}
