// The messages of docs/embedding.md. On the wire each type begins with PREFIX.
import { isJwt } from "@roundtrip/client";
import type { Language } from "../i18n/language";

export const PREFIX = "roundtrip:";
export const VERSION = 1;

/** The gateway's default `max_message_bytes`, less room for the rest of a call. */
const LONGEST_TOKEN = 12000;
const LONGEST_TEXT = 2 * LONGEST_TOKEN;
const LONGEST_INVITATION = 2048;

export type ToApp =
  | { type: "ready"; version: number }
  | { type: "token-needed" }
  | { type: "signed-in"; playerId: string; nickname: string }
  | { type: "game-ended"; roomId: string; game: string; seat: number; standings: Standing[] }
  | { type: "leave"; reason: string; roomId: string }
  | { type: "error"; code: "bad-message" | "sign-in-refused"; message: string };

interface Standing {
  seat: number;
  rank: number;
  worth: number;
}

export type FromApp =
  | { type: "token"; token: string }
  | { type: "guest" }
  | { type: "language"; language: Language }
  | { type: "open"; path: string };

export class BadMessage extends Error {}

/** Undefined for a message that is not ours, since browser extensions post their own. */
export function readMessage(data: unknown): FromApp | undefined {
  const fields = Object(typeof data === "string" ? parse(data) : data) as Record<string, unknown>;
  if (typeof fields.type !== "string" || !fields.type.startsWith(PREFIX)) return undefined;
  const type = fields.type.slice(PREFIX.length);
  if (type === "guest") return { type };
  if (type === "token") return { type, token: readToken(fields.token) };
  if (type === "language") return { type, language: readLanguage(fields.language) };
  if (type === "open") return { type, path: readPath(fields) };
  throw new BadMessage(`The page knows no message ${fields.type.slice(0, 60)}.`);
}

function parse(text: string): unknown {
  if (!text.includes(PREFIX)) return undefined;
  if (text.length > LONGEST_TEXT)
    throw new BadMessage(`A message may have ${LONGEST_TEXT} characters.`);
  try {
    return JSON.parse(text);
  } catch {
    throw new BadMessage("A message must be an object, or one in JSON.");
  }
}

function readToken(value: unknown): string {
  const token = typeof value === "string" ? value.trim() : "";
  if (token.length <= LONGEST_TOKEN && isJwt(token)) return token;
  throw new BadMessage(`"token" must be a JWT of at most ${LONGEST_TOKEN} characters.`);
}

/** An app passes on its user's locale, whatever that is. */
function readLanguage(value: unknown): Language {
  if (typeof value !== "string") throw new BadMessage('"language" must be a tag such as ko-KR.');
  return /^ko($|[-_])/i.test(value) ? "ko" : "en";
}

function readPath({ roomId, invitation }: Record<string, unknown>): string {
  if (typeof roomId === "string" && /^[\w-]{8,40}$/.test(roomId) && !invitation)
    return `/play/${roomId}`;
  if (typeof invitation === "string" && invitation.length <= LONGEST_INVITATION && !roomId) {
    // A link's last segment is its code. Its host and scheme may be the app's own.
    const last = invitation
      .replace(/[?#].*/s, "")
      .split("/")
      .findLast((each) => each.trim());
    const code = last?.replace(/[\s-]/g, "").toUpperCase() ?? "";
    if (/^[0-9A-Z]{1,40}$/.test(code)) return `/r/${code}`;
  }
  throw new BadMessage('Give either a "roomId", or an "invitation" that is a code or a link.');
}
