// Keeps three things in step: the player's place, the address bar, and the room that is followed.
//
// A seat comes first. While the player has one, the stream follows its room whatever the screen,
// so reading the rules is no disconnection.
import { effect, signal, untracked } from "@preact/signals";
import type { PlayResponse } from "#v1/gateway";
import { go, path, redirect } from "../router";
import { load, save } from "../storage";
import { Room } from "./room";
import { session } from "./session";

export const followed = signal<Room | undefined>(undefined);

/** The address of the player's search, lobby or running game; empty if there is none. */
export function ownAddress(): string {
  const kind = session.place.value?.kind;
  if (kind?.case === "room") return `/play/${kind.value.roomId}`;
  if (kind?.case === "ticket") return `/quick/${kind.value.game}`;
  return kind?.case === "lobby" ? `/r/${kind.value.code}` : "";
}

export function startWhereabouts(): void {
  const lastRoom = load("room", "");
  // Even if its seat has been lost since, the player should see what became of the game.
  if (lastRoom && path.value === "/") redirect(`/play/${lastRoom}`);
  followRooms();
  leadToPlace();
}

function followRooms(): void {
  // The stream moves on to a new game by itself, so its first update can outrun the place.
  let lastUpdate: PlayResponse["kind"] | undefined;
  session.listen((kind) => {
    if (kind.case === "update") lastUpdate = kind;
    followed.peek()?.hear(kind);
  });
  // A frozen tab reads its updates late, so its countdowns need a fresh snapshot.
  document.addEventListener("visibilitychange", () => {
    const room = followed.peek();
    if (room && !document.hidden) session.follow(room.id);
  });
  effect(() => {
    if (session.online.value) return;
    lastUpdate = undefined;
    followed.peek()?.fallBehind();
  });
  effect(() => {
    const place = session.place.value;
    const seatedIn = place?.kind.case === "room" ? place.kind.value.roomId : "";
    if (place) save("room", seatedIn);
    const roomId = seatedIn || (path.value.match(/^\/(?:play|watch)\/([^/]+)/)?.[1] ?? "");
    untracked(() => {
      if (roomId === (followed.value?.id ?? "")) return;
      followed.value?.close();
      followed.value = roomId ? new Room(roomId) : undefined;
      if (lastUpdate) followed.value?.hear(lastUpdate);
      session.follow(roomId);
    });
  });
}

function leadToPlace(): void {
  let before: string | undefined;
  effect(() => {
    if (!session.place.value) return;
    const own = ownAddress();
    const here = path.value;
    const justCame = before !== undefined && own !== before;
    before = own;
    if (!own || own === here) return;
    const elsewhere = own.startsWith("/play/") && /^\/(r|play|watch)\//.test(here);
    if (here === "/" || elsewhere) redirect(own);
    else if (justCame) go(own);
  });
}
