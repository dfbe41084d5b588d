// What a client knows from its stream. No I/O: a message gives a new state.
import type { Standing } from "./gen/roundtrip/v1/conduct_pb.js";
import type { ChatLine } from "./gen/roundtrip/v1/gateway_pb.js";
import type { Place } from "./gen/roundtrip/v1/matchmaking_pb.js";
import type { Refusal } from "./gen/roundtrip/v1/refusal_pb.js";
import type { Player, Update } from "./gen/roundtrip/v1/table_pb.js";
import type { Refused } from "./refused.js";
import type { Status, StreamMessage } from "./session.js";
import { supersedes } from "./updates.js";

const MAX_CHAT_LINES = 500;

export interface State extends Status {
  readonly player?: Player;
  /** The player's sanctions, and the operator's announcement. */
  readonly standing?: Standing;
  /** Where the player is: in the queue, a lobby, a room, or nowhere. */
  readonly place?: Place;
  /** The room that is followed. */
  readonly roomId: string;
  /** The followed room's latest. */
  readonly update?: Update;
  /** The room cannot be reached for now, and its time stands still. */
  readonly stalled: boolean;
  /** Why the room that was followed no longer is. */
  readonly unfollowed?: Refusal;
  /** Oldest first, and each line once. */
  readonly chat: readonly ChatLine[];
  /** Why the client has ended for good. */
  readonly closed?: Refused;
}

export function following(state: State, roomId: string): State {
  return { ...state, roomId, update: undefined, stalled: false, unfollowed: undefined };
}

/** The same state if the message is a repeat, is outdated, or is about another room. */
export function apply(state: State, { case: kind, value }: StreamMessage): State {
  switch (kind) {
    case "welcome":
      return { ...state, player: value.player, standing: value.standing };
    case "standing":
      return { ...state, standing: value };
    case "place":
      return onPlace(state, value);
    case "update":
      if (value.roomId !== state.roomId || !supersedes(value, state.update)) return state;
      return { ...state, update: value, stalled: false };
    case "stalled":
      return value.roomId === state.roomId ? { ...state, stalled: true } : state;
    case "unfollowed":
      if (value.roomId !== state.roomId) return state;
      return { ...state, roomId: "", stalled: false, unfollowed: value.refusal };
    case "chat":
      return onChat(state, value.lines);
    default:
      return state;
  }
}

/** A room that was asked for at the start is kept. After that, a new seat is followed. */
function onPlace(state: State, place: Place): State {
  const seated = seatedIn(place);
  const isNew = state.place ? seated !== seatedIn(state.place) : !state.roomId;
  const moves = seated && isNew && seated !== state.roomId;
  return { ...(moves ? following(state, seated) : state), place };
}

function seatedIn({ kind }: Place): string {
  return kind.case === "room" ? kind.value.roomId : "";
}

function onChat(state: State, lines: ChatLine[]): State {
  const keyOf = ({ player, say }: ChatLine) => `${player?.id} ${say?.id}`;
  const known = new Set(state.chat.map(keyOf));
  const fresh = lines.filter((line) => !known.has(keyOf(line)) && known.add(keyOf(line)));
  if (!fresh.length) return state;
  return { ...state, chat: [...state.chat, ...fresh].slice(-MAX_CHAT_LINES) };
}
