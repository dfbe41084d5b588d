// Times, players and games, as they appear in any list.
import { type Timestamp, timestampDate, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { occupantName } from "#page/ui/occupant";
import type { Occupant } from "#v1/table";
import { dateTime } from "../format";
import { addressOf } from "../router";
import { text } from "../text";

/** Of a reason or a notice. */
export const MAX_TEXT_LENGTH = 300;
const SHORT_ID_LENGTH = 8;
/** A room's id begins with its code. */
const CODE_LENGTH = 6;

export function Time({ at, format = dateTime }: { at?: Timestamp; format?(date: Date): string }) {
  if (!at) return null;
  const date = timestampDate(at);
  return (
    <time dateTime={date.toISOString()} title={date.toISOString()}>
      {format(date)}
    </time>
  );
}

/** For a time in seconds since 1970, of which 0 is none. */
export function timestampOf(seconds = 0): Timestamp | undefined {
  return seconds ? timestampFromMs(seconds * 1000) : undefined;
}

export interface Named {
  id: string;
  nickname?: string;
}

export function playerName({ id, nickname }: Named): string {
  return nickname || text("player.unnamed", { id: id.slice(0, SHORT_ID_LENGTH) });
}

export function playerPath(playerId: string): string {
  return `/players/${encodeURIComponent(playerId)}`;
}

export function gamePath(roomId: string): string {
  return `/games/${encodeURIComponent(roomId)}`;
}

export function PlayerLink({ player }: { player?: Named }) {
  if (!player?.id) return null;
  return (
    <a href={playerPath(player.id)}>
      <bdi>{playerName(player)}</bdi>
    </a>
  );
}

export function OccupantLink({ occupant }: { occupant?: Occupant }) {
  if (occupant?.kind.case === "player") return <PlayerLink player={occupant.kind.value} />;
  return <span class="bot-name">{occupantName(occupant)}</span>;
}

/** A game of which only the id is known. Its replay opens at `update`, or else at its end. */
export function GameLink({ roomId, update }: { roomId: string; update?: number }) {
  if (!roomId) return null;
  const address = addressOf(gamePath(roomId), { update: String(update ?? "") });
  return <a href={address}>{text("game.by_id", { id: roomId.slice(0, CODE_LENGTH) })}</a>;
}

/** What a player or an operator typed. */
export function FreeText({ children }: { children: string }) {
  if (!children) return null;
  return (
    <p class="free-text">
      <bdi>{children}</bdi>
    </p>
  );
}
