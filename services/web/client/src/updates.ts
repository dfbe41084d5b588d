// Reading a room's updates, and answering them.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import type { GetHistoryResponse } from "./gen/roundtrip/v1/gateway_pb.js";
import { type Command, CommandSchema, Phase, type Update } from "./gen/roundtrip/v1/table_pb.js";
import { newId } from "./ids.js";

export type CommandKind = MessageInitShape<typeof CommandSchema>["kind"];

/** Whether it replaces the view. A snapshot may go back, as when an older store is restored. */
export function supersedes(update: Update, last: Update | undefined): boolean {
  return update.snapshot || update.number > (last?.number ?? 0);
}

export function hasEnded({ table }: Update): boolean {
  return table?.phase === Phase.OVER || table?.phase === Phase.CLOSED;
}

/** Whether the player has a prompt to answer. */
export function isOwnTurn({ table, own }: Update): boolean {
  return table?.phase === Phase.RUNNING && !!own?.choices.some(({ aside }) => !aside);
}

/** A command with a new id, made in view of `seen`. */
export function newCommand(
  kind: CommandKind,
  seen: Pick<Update, "roomId" | "number">,
  prompt = 0,
): Command {
  return create(CommandSchema, {
    id: newId(),
    roomId: seen.roomId,
    seen: seen.number,
    prompt,
    kind,
  });
}

/** Every public update after number `after`, however many pages they fill. */
export async function readHistory(
  getPage: (after: number) => Promise<GetHistoryResponse>,
  after: number,
): Promise<Update[]> {
  const updates: Update[] = [];
  for (;;) {
    const page = await getPage(updates[updates.length - 1]?.number ?? after);
    updates.push(...page.updates);
    if (!page.more || !page.updates.length) return updates;
  }
}
