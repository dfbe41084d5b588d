export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** For a command or a request. `randomUUID` would not do: plain http has none. */
export function newId(): string {
  return hex(crypto.getRandomValues(new Uint8Array(12)));
}
