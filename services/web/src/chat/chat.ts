// Chat state. A lobby and the game that it starts share one chat.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import { newId } from "@roundtrip/client";
import { type ChatLine, Emoticon, type PlayResponse_Chat, type Say, SaySchema } from "#v1/gateway";
import { describeRefusal, t } from "../i18n/template";
import { session } from "../net/session";
import { isBlocked } from "../player/blocks";
import { stored } from "../storage";
import { toast } from "../ui/toast";

export const MAX_LINE_LENGTH = 200;
const MAX_LINES = 200;
const MAX_PENDING = 5;
const MAX_MUTED = 200;
const BUBBLE_MS = 4000;

const received = signal<{ roomId: string; lines: ChatLine[] }>({ roomId: "", lines: [] });
const lastRead = stored("read", "");
export const muted = stored<string[]>("muted", []);
export const chatOpen = signal(false);
/** Lines sent, and not yet echoed by the server. */
export const pending = signal<Say[]>([]);
/** The text of a refused line, to restore in the input. */
export const refusedText = signal("");
const newest = signal<ChatLine | undefined>(undefined);
/** The newest line, shown briefly in a speech bubble. */
export const bubble = computed(() =>
  newest.value && isUnmuted(newest.value) ? newest.value : null,
);

export function startChat(): void {
  session.listen((kind) => {
    if (kind.case === "chat") onChat(kind.value);
    if (kind.case === "refusal") toast(describeRefusal(kind.value));
  });
}

export function linesOf(roomId: string): ChatLine[] {
  return received.value.roomId === roomId ? received.value.lines.filter(isUnmuted) : [];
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
  if (pending.value.length >= MAX_PENDING) {
    toast(t("refusal.too_fast"));
    return false;
  }
  const value = create(SaySchema, { id: newId(), kind });
  pending.value = [...pending.value, value];
  session.outbox.say(value).catch(() => {
    pending.value = pending.value.filter((other) => other !== value);
    if (value.kind.case === "text") refusedText.value = value.kind.value;
  });
  return true;
}

export function toggleMuted(playerId: string): void {
  const others = muted.value.filter((id) => id !== playerId);
  muted.value = muted.value.includes(playerId) ? others : [...others, playerId].slice(-MAX_MUTED);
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

function isUnmuted(line: ChatLine): boolean {
  const id = line.player?.id ?? "";
  return !muted.value.includes(id) && !isBlocked(id);
}

function onChat({ roomId, lines }: PlayResponse_Chat): void {
  const before = received.value.roomId === roomId ? received.value.lines : [];
  const all = new Map<string, ChatLine>();
  for (const each of [...before, ...lines]) {
    // A repeat may bring a new nickname, but cannot change what was said.
    all.set(keyOf(each), { ...each, say: all.get(keyOf(each))?.say ?? each.say });
  }
  received.value = { roomId, lines: [...all.values()].slice(-MAX_LINES) };
  pending.value = pending.value.filter(({ id }) => !lines.some((line) => line.say?.id === id));
  const [line] = lines;
  if (lines.length !== 1 || !line || all.size === before.length) return;
  if (keyOf(line) === lastRead.value) return;
  newest.value = line;
  setTimeout(() => {
    if (newest.value === line) newest.value = undefined;
  }, BUBBLE_MS);
}
