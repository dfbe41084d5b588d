// The games that this page can draw. A game's code is fetched when it is first needed.
import type { ComponentType } from "preact";
import { lazyImport } from "../lazy-import";
import type { Game } from "./game";
import { HighwayCover } from "./highway/cover";
import { TravelCover } from "./travel/cover";

interface Entry {
  /** The picture on the home screen, above the catalogue's `<game>.blurb`. */
  Cover: ComponentType;
  load(): Promise<{ game: Game }>;
}

export const GAMES: Record<string, Entry> = {
  travel: { Cover: TravelCover, load: () => import("./travel") },
  highway: { Cover: HighwayCover, load: () => import("./highway") },
};

export async function loadGame(name: string): Promise<Game> {
  const entry = GAMES[name];
  if (!entry) throw new Error(`This page cannot draw ${name}`);
  return (await lazyImport(entry.load())).game;
}
