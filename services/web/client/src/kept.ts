// What a client notes during its games, so that their replays can hold the server to it.
import { create } from "@bufbuild/protobuf";
import type { Move } from "./gen/roundtrip/v1/games_pb.js";
import { type Replay_Kept, Replay_KeptSchema } from "./gen/roundtrip/v1/replay_pb.js";
import type { Command, Update } from "./gen/roundtrip/v1/table_pb.js";

const MAX_ROOMS = 8;

export class Kept {
  private readonly rooms = new Map<string, Replay_Kept>();

  of(roomId: string): Replay_Kept | undefined {
    const kept = this.rooms.get(roomId);
    return kept && { ...kept, commandIds: [...kept.commandIds] };
  }

  /** Only a room's first commitment is kept: a later one is what the check is there to catch. */
  onUpdate({ roomId, own, table }: Update): void {
    if (this.rooms.has(roomId)) return;
    const first = { seat: own?.seat, commitment: table?.setup?.commitment };
    this.rooms.set(roomId, create(Replay_KeptSchema, first));
    const [oldest = ""] = this.rooms.keys();
    if (this.rooms.size > MAX_ROOMS) this.rooms.delete(oldest);
  }

  /** Of a command that was applied. An aside, such as an offer, answers no prompt. */
  onApplied({ id, roomId, kind }: Command, seen: Update): void {
    if (kind.case !== "move") return;
    const answers = seen.own?.choices.filter(({ aside }) => !aside) ?? [];
    if (answers.some(({ move }) => kindOf(move) === kindOf(kind.value))) {
      this.rooms.get(roomId)?.commandIds.push(id);
    }
  }
}

function kindOf(move: Move | undefined): string | undefined {
  return move?.game.value?.kind.case;
}
