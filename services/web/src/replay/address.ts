// A replay's address may name the update at which it opens: /replay/ROOM#120.
export function replayAddress(roomId: string, update?: number): string {
  return `/replay/${roomId}${update ? `#${update}` : ""}`;
}

/** 0 if the page's address names none. */
export function updateInAddress(): number {
  return Number(location.hash.match(/^#(\d+)$/)?.[1] ?? 0);
}
