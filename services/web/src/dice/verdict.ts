// The outcome of a dice check. `roundtrip verify` has the same fields and messages.

/** These are about the file, and say nothing of the dice. */
const UNCHECKABLE = [
  "too_big",
  "no_replay",
  "other_format",
  "not_json",
  "damaged",
  "cut_short",
] as const;

export type Verdict =
  | (typeof UNCHECKABLE)[number]
  | "gap"
  | "commitment_changed"
  | "commitment_not_kept"
  | "wrong_seed"
  | "wrong_first_player"
  | "wrong_roll"
  | "wrong_card"
  | "wrong_return"
  | "answer_of_nobody"
  | "answer_dropped";

interface Details {
  update?: number;
  seat?: number;
  /** Which roll or card of the game it is, from 1. */
  count?: number;
  shown?: string;
  derived?: string;
}

/** The first thing that is wrong. */
export class Fault extends Error {
  constructor(
    readonly verdict: Verdict,
    readonly details: Details = {},
  ) {
    super(verdict);
  }

  get isUncheckable(): boolean {
    return UNCHECKABLE.some((verdict) => verdict === this.verdict);
  }
}

/** What was checked, in a replay that has no fault. */
export interface Summary {
  rolls: number;
  cards: number;
  /** Rolls and cards that came before any human's answer. */
  unsalted: number;
  /** The seat of the client that kept notes, if one did. */
  seat: number;
  kept: number;
  /** Answers attributed to that seat that are not in the client's notes. */
  unknown: number;
}
