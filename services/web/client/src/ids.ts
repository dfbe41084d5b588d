import { platform } from "./platform.js";

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** For a command or a request. Plain http has no `randomUUID`, and React Native no `crypto`. */
export function newId(): string {
  const bytes = new Uint8Array(12);
  return hex(platform.crypto?.getRandomValues?.(bytes) ?? bytes.map(() => Math.random() * 256));
}
