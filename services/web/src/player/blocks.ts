// The players whom this player blocks. The service enforces the list; this is its latest copy.
import { signal } from "@preact/signals";
import { MatchmakingService } from "#v1/matchmaking";
import type { Player } from "#v1/table";
import { session } from "../net/session";

const { blockPlayer, listBlocked, unblockPlayer } = MatchmakingService.method;

const latest = signal<{ ownerId?: string; blocked: Player[] }>({ blocked: [] });

export function blockedPlayers(): Player[] {
  return latest.value.ownerId === session.player.value?.id ? latest.value.blocked : [];
}

export function isBlocked(playerId: string): boolean {
  return blockedPlayers().some(({ id }) => id === playerId);
}

export const fetchBlocked = () => keep(session.call(listBlocked, {}));
export const block = (playerId: string) => keep(session.call(blockPlayer, { playerId }));
export const unblock = (playerId: string) => keep(session.call(unblockPlayer, { playerId }));

async function keep(call: Promise<{ blocked: Player[] }>): Promise<Player[]> {
  const { blocked } = await call;
  latest.value = { ownerId: session.player.peek()?.id, blocked };
  return blocked;
}
