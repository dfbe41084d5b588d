// The lines said at the player's table, which go on from its lobby into its game.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { type ChatLine, Emoticon, type PlayResponse_Chat, type Say, SaySchema } from "#v1/gateway";
import { newId } from "../net/ids";
import { session } from "../net/session";
import { stored } from "../storage";
import { toast } from "../ui/toast";
import { explain, t } from "../words/template";

export const LONGEST_LINE = 200;
const MOST_LINES = 200;
const MOST_UNSAID = 5;
const MOST_MUTED = 200;
const BUBBLE_MS = 4000;

const heard = signal<{ roomId: string; lines: ChatLine[] }>({ roomId: "", lines: [] });
const lastRead = stored("read", "");
export const muted = stored<string[]>("muted", []);
export const chatOpen = signal(false);
/** Sent, and not yet heard back. */
export const unsaid = signal<Say[]>([]);
/** The text of a line that was refused, for the box to take back. */
export const returned = signal("");
const newest = signal<ChatLine | undefined>(undefined);
/** The line that has just been said, for a moment. */
export const bubble = computed(() =>
  newest.value && isHeeded(newest.value) ? newest.value : null,
);

export function startChat(): void {
  let isNewStream = false;
  session.listen((kind) => {
    if (kind.case === "chat") hear(kind.value);
    if (kind.case === "welcome") isNewStream = true;
    // A new stream takes chat once it has found the player's table.
    const inLobby = kind.case === "place" && kind.value.kind.case === "lobby";
    if (isNewStream && (inLobby || kind.case === "update")) {
      isNewStream = false;
      for (const value of unsaid.value) session.send({ case: "say", value });
    }
    if (kind.case === "refusal") {
      const [refused, ...rest] = unsaid.value;
      unsaid.value = rest;
      if (refused?.kind.case === "text") returned.value = refused.kind.value;
      toast(explain(kind.value));
    }
  });
}

export function linesOf(roomId: string): ChatLine[] {
  return heard.value.roomId === roomId ? heard.value.lines.filter(isHeeded) : [];
}

export function unread(roomId: string): number {
  const lines = linesOf(roomId);
  const after = lines.slice(lines.findIndex((line) => keyOf(line) === lastRead.value) + 1);
  return after.filter((line) => line.player?.id !== session.player.value?.id).length;
}

export function markRead(line: ChatLine): void {
  lastRead.value = keyOf(line);
}

/** False if too many lines are already waiting. */
export function say(kind: MessageInitShape<typeof SaySchema>["kind"]): boolean {
  if (unsaid.value.length >= MOST_UNSAID) {
    toast(t("refusal.too_fast"));
    return false;
  }
  const value = create(SaySchema, { id: newId(), kind });
  unsaid.value = [...unsaid.value, value];
  session.send({ case: "say", value });
  return true;
}

export function toggleMuted(playerId: string): void {
  const others = muted.value.filter((id) => id !== playerId);
  muted.value = muted.value.includes(playerId) ? others : [...others, playerId].slice(-MOST_MUTED);
}

export function emoticonText(emoticon: Emoticon): string {
  return t(`emoticon.${Emoticon[emoticon]?.toLowerCase()}`);
}

export function textOf(said: Say | undefined): string {
  return said?.kind.case === "emoticon" ? emoticonText(said.kind.value) : (said?.kind.value ?? "");
}

export function keyOf(line: ChatLine): string {
  return `${line.player?.id} ${line.say?.id}`;
}

function isHeeded(line: ChatLine): boolean {
  return !muted.value.includes(line.player?.id ?? "");
}

function hear({ roomId, lines }: PlayResponse_Chat): void {
  const before = heard.value.roomId === roomId ? heard.value.lines : [];
  const all = new Map([...before, ...lines].map((line) => [keyOf(line), line]));
  heard.value = { roomId, lines: [...all.values()].slice(-MOST_LINES) };
  unsaid.value = unsaid.value.filter(({ id }) => !lines.some((line) => line.say?.id === id));
  const [line] = lines;
  if (lines.length !== 1 || !line || all.size === before.length) return;
  if (keyOf(line) === lastRead.value) return;
  newest.value = line;
  setTimeout(() => {
    if (newest.value === line) newest.value = undefined;
  }, BUBBLE_MS);
}
