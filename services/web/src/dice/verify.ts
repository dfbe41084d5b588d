// Recomputes every roll and card of a replay from its seed, using only the events that all games
// share.
import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@roundtrip/client";
import type { Replay } from "#v1/replay";
import {
  type Event,
  type Event_Answered,
  type Event_Card,
  type Event_Rolled,
  Phase,
  type Update,
} from "#v1/table";
import { Deck, Rng } from "./rng";
import { Fault, type Summary } from "./verdict";

const NO_BYTES = new Uint8Array();

/** Throws `Fault`. */
export function verify(replay: Replay): Summary {
  checkComplete(replay);
  const verifier = new Verifier(replay, committedSeed(replay));
  verifier.checkFirstPlayer();
  for (const { number, events } of replay.updates) {
    for (const event of events) verifier.checkEvent(number, event);
  }
  return verifier.finish();
}

function checkComplete({ updates, board }: Replay): void {
  const misplaced = updates.findIndex(({ number }, index) => number !== index + 1);
  if (misplaced >= 0) throw new Fault("gap", { update: misplaced + 1 });
  const phase = updates.at(-1)?.table?.phase;
  if (phase !== Phase.OVER && phase !== Phase.CLOSED) throw new Fault("cut_short");
  if (!updates[0]?.table?.setup?.plan?.occupants.length || !board) throw new Fault("damaged");
}

function committedSeed({ updates, kept }: Replay): Uint8Array {
  const commitmentOf = (update?: Update) => hex(update?.table?.setup?.commitment ?? NO_BYTES);
  const commitment = commitmentOf(updates[0]);
  const changed = updates.find((update) => commitmentOf(update) !== commitment);
  if (changed) throw new Fault("commitment_changed", { update: changed.number });
  if (kept && hex(kept.commitment) !== commitment) throw new Fault("commitment_not_kept");
  const seed = updates.at(-1)?.table?.seed ?? NO_BYTES;
  if (hex(sha256(seed)) !== commitment) throw new Fault("wrong_seed");
  return seed;
}

class Verifier {
  private readonly firstUpdate?: Update;
  private readonly rng: Rng;
  private readonly deck: Deck;
  private readonly unseenCommandIds: Set<string>;
  private readonly summary: Summary;

  constructor({ updates, board, kept }: Replay, seed: Uint8Array) {
    this.firstUpdate = updates[0];
    this.rng = new Rng(seed);
    this.deck = new Deck(board?.cards ?? []);
    this.unseenCommandIds = new Set(kept?.commandIds);
    const seat = kept?.seat ?? 0;
    this.summary = {
      rolls: 0,
      cards: 0,
      unsalted: 0,
      seat,
      kept: this.unseenCommandIds.size,
      unknown: 0,
    };
  }

  checkFirstPlayer(): void {
    const derived = this.rng.below(this.occupants.length) + 1;
    const first = this.firstUpdate?.events[0]?.kind;
    const began = first?.case === "began" ? first.value.seat : 0;
    for (const shown of [began, this.firstUpdate?.table?.setup?.firstSeat]) {
      if (shown === derived) continue;
      throw new Fault("wrong_first_player", {
        update: 1,
        shown: `${shown}`,
        derived: `${derived}`,
      });
    }
  }

  checkEvent(update: number, { kind }: Event): void {
    if (kind.case === "answered") this.answered(update, kind.value);
    if (kind.case === "rolled") this.rolled(update, kind.value);
    if (kind.case === "drew") this.drew(update, kind.value);
    if (kind.case === "returnedCard" && !this.deck.returnCard(kind.value.card)) {
      throw new Fault("wrong_return", { update, seat: kind.value.seat, shown: kind.value.card });
    }
  }

  finish(): Summary {
    const count = this.unseenCommandIds.size;
    if (count) throw new Fault("answer_dropped", { seat: this.summary.seat, count });
    return this.summary;
  }

  private get occupants() {
    return this.firstUpdate?.table?.setup?.plan?.occupants ?? [];
  }

  private answered(update: number, { seat, commandId }: Event_Answered): void {
    // A salt from a bot's seat would be one that the server chose.
    if (this.occupants[seat - 1]?.kind.case !== "player") {
      throw new Fault("answer_of_nobody", { update, seat });
    }
    this.rng.salt = commandId;
    if (seat === this.summary.seat && !this.unseenCommandIds.delete(commandId))
      this.summary.unknown++;
  }

  private rolled(update: number, { seat, first, second }: Event_Rolled): void {
    const count = ++this.summary.rolls;
    if (!this.rng.salt) this.summary.unsalted++;
    const shown = `${first}+${second}`;
    const derived = `${this.rng.below(6) + 1}+${this.rng.below(6) + 1}`;
    if (shown !== derived) throw new Fault("wrong_roll", { update, seat, count, shown, derived });
  }

  private drew(update: number, { seat, card: shown, kept }: Event_Card): void {
    const count = ++this.summary.cards;
    if (!this.rng.salt) this.summary.unsalted++;
    const derived = this.deck.draw(this.rng, kept);
    if (derived === undefined) throw new Fault("damaged");
    if (shown !== derived) throw new Fault("wrong_card", { update, seat, count, shown, derived });
  }
}
