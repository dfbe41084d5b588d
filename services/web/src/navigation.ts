// Keeps the player's place, the URL and the followed room in sync.
//
// While the player has a seat, the stream follows its room on every screen, so opening the rules
// does not count as a disconnection.
import { effect, signal, untracked } from "@preact/signals";
import type { PlayResponse } from "#v1/gateway";
import { isEmbedded } from "./embedding/host";
import { LiveRoom } from "./net/live-room";
import { session } from "./net/session";
import { navigate, path, redirect } from "./router";
import { load, save } from "./storage";

export const followedRoom = signal<LiveRoom | undefined>(undefined);

/** The path of the player's search, lobby or running game; empty if there is none. */
export function placePath(): string {
  const kind = session.place.value?.kind;
  if (kind?.case === "room") return `/play/${kind.value.roomId}`;
  if (kind?.case === "ticket") return `/quick/${kind.value.game}`;
  return kind?.case === "lobby" ? `/r/${kind.value.code}` : "";
}

export function startNavigation(): void {
  // Even if its seat has been lost since, the player should see what became of the game.
  if (lastRoom() && path.value === "/") redirect(`/play/${lastRoom()}`);
  followRooms();
  navigateToPlace();
}

/** An app chooses what to open, and may have another user by now. */
function lastRoom(): string {
  return isEmbedded ? "" : load("room", "");
}

function followRooms(): void {
  // The stream follows a new game by itself, so its first update can arrive before the place.
  let lastUpdate: PlayResponse["kind"] | undefined;
  session.listen((kind) => {
    if (kind.case === "update") lastUpdate = kind;
    followedRoom.peek()?.onMessage(kind);
  });
  // A frozen tab reads its updates late, so its countdowns need a fresh snapshot.
  document.addEventListener("visibilitychange", () => {
    const room = followedRoom.peek();
    if (room && !document.hidden) session.follow(room.id);
  });
  effect(() => {
    if (session.online.value) return;
    lastUpdate = undefined;
    followedRoom.peek()?.markStale();
  });
  effect(() => {
    const place = session.place.value;
    const seatedIn = place?.kind.case === "room" ? place.kind.value.roomId : "";
    if (place && !isEmbedded) save("room", seatedIn);
    const inPath = path.value.match(/^\/(?:play|watch)\/([^/]+)/)?.[1];
    // Until the place is known, Hello names the last room, which spares the service a search.
    const roomId = seatedIn || (inPath ?? lastRoom());
    untracked(() => {
      if (roomId === (followedRoom.value?.id ?? "")) return;
      followedRoom.value?.close();
      followedRoom.value = roomId ? new LiveRoom(roomId) : undefined;
      if (lastUpdate) followedRoom.value?.onMessage(lastUpdate);
      session.follow(roomId);
    });
  });
}

function navigateToPlace(): void {
  let before: string | undefined;
  effect(() => {
    if (!session.place.value) return;
    const own = placePath();
    const here = path.value;
    const placeChanged = before !== undefined && own !== before;
    before = own;
    if (!own || own === here) return;
    // An invitation to another room stays open, and offers to leave the game for it.
    const wasLobby = here.startsWith("/r/") && (placeChanged || here === `/r/${load("lobby", "")}`);
    const elsewhere = own.startsWith("/play/") && (wasLobby || /^\/(play|watch)\//.test(here));
    if (here === "/" || elsewhere) redirect(own);
    else if (placeChanged) navigate(own);
  });
}
