// What the page needs of a game. The table screen brings everything else: seats, clocks, dice,
// cards, history, chat, absence and the result.
import type { ComponentType } from "preact";
import type { Board } from "#v1/games";
import type { Event, Update } from "#v1/table";
import type { Moment } from "../table/moments";
import type { Table } from "../table/table";

export interface AtTable {
  table: Table;
}

/** What the player whose turn it is has before them, for the others to see. */
export interface Decision {
  /** In place of the catalogue's `GAME.doing.PROMPT`. */
  text?: string;
  /** A few words each, such as a figure with its label. */
  facts: string[];
}

export interface Game {
  /** How many squares a walk goes round. */
  squares(board: Board): number;
  cash(table: Table, seat: number): number;
  /** What a card does, in a few words under its name. */
  cardEffect(table: Table, card: string): string;
  /** The question of the player's open prompt. */
  question(table: Table): string;
  decision?(table: Table): Decision | undefined;
  /** How this game is won, if not by net worth when time is up. */
  goal?(table: Table): string;
  /** What a square does, for a tip; empty if it is one that can be owned. */
  specialSquare?(table: Table, square: number): string;
  /** What follows an event's sentence, where a template cannot say it all. */
  eventDetail?(table: Table, event: Event): string;
  /** Fills a size container. It should draw `EventOverlay` somewhere. */
  Board: ComponentType<AtTable>;
  /** The answers to the player's open prompt, as a row of `ChoiceButton`s. */
  Controls: ComponentType<AtTable>;
  /** What a seat owns, for the sheet. */
  Holdings: ComponentType<AtTable & { seat: number }>;
  /** The sheet's tab, in a game with trades. */
  trades?: {
    Tab: ComponentType<AtTable>;
    isOpen(table: Table): boolean;
    /** The open offer in two short lines, which the tab shows whatever covers the board. */
    Summary?: ComponentType<AtTable>;
  };
  /** The game's own big moments in `update`. Tolls, bankruptcy, the lead and the end are shared. */
  moments?(board: Board, before: Update, update: Update): Moment[];
  /** A square's picture, as an `svg`, for the moments that name squares. */
  SquarePicture?: ComponentType<AtTable & { square: number }>;
  /** `Chapter`s for the rules page. */
  Rules: ComponentType<RulesProps>;
}

export interface RulesProps {
  board: Board;
  /** A room's. Those that are left out have their defaults. */
  options: Record<string, string>;
}
