// Derives every roll and card of a replay again. It knows no game, only the table's events.
import { sha256 } from "@noble/hashes/sha2.js";
import type { Replay } from "#v1/replay";
import {
  type Event,
  type Event_Answered,
  type Event_Card,
  type Event_Rolled,
  Phase,
  type Update,
} from "#v1/table";
import { hex } from "../net/ids";
import { Deck, Numbers } from "./derivation";
import { Fault, type Tally } from "./finding";

const NO_BYTES = new Uint8Array();

/** Throws `Fault`. */
export function check(replay: Replay): Tally {
  checkWhole(replay);
  const audit = new Audit(replay, promisedSeed(replay));
  audit.drawFirstPlayer();
  for (const { number, events } of replay.updates) {
    for (const event of events) audit.follow(number, event);
  }
  return audit.finish();
}

function checkWhole({ updates, board }: Replay): void {
  const misplaced = updates.findIndex(({ number }, index) => number !== index + 1);
  if (misplaced >= 0) throw new Fault("gap", { update: misplaced + 1 });
  const phase = updates.at(-1)?.table?.phase;
  if (phase !== Phase.OVER && phase !== Phase.CLOSED) throw new Fault("cut_short");
  if (!updates[0]?.table?.setup?.plan?.occupants.length || !board) throw new Fault("damaged");
}

function promisedSeed({ updates, kept }: Replay): Uint8Array {
  const commitmentOf = (update?: Update) => hex(update?.table?.setup?.commitment ?? NO_BYTES);
  const commitment = commitmentOf(updates[0]);
  const changed = updates.find((update) => commitmentOf(update) !== commitment);
  if (changed) throw new Fault("commitment_changed", { update: changed.number });
  if (kept && hex(kept.commitment) !== commitment) throw new Fault("commitment_not_kept");
  const seed = updates.at(-1)?.table?.seed ?? NO_BYTES;
  if (hex(sha256(seed)) !== commitment) throw new Fault("wrong_seed");
  return seed;
}

class Audit {
  private readonly opening?: Update;
  private readonly numbers: Numbers;
  private readonly deck: Deck;
  private readonly awaited: Set<string>;
  private readonly tally: Tally;

  constructor({ updates, board, kept }: Replay, seed: Uint8Array) {
    this.opening = updates[0];
    this.numbers = new Numbers(seed);
    this.deck = new Deck(board?.cards ?? []);
    this.awaited = new Set(kept?.commandIds);
    const seat = kept?.seat ?? 0;
    this.tally = { rolls: 0, cards: 0, unsalted: 0, seat, kept: this.awaited.size, unknown: 0 };
  }

  drawFirstPlayer(): void {
    const derived = this.numbers.below(this.occupants.length) + 1;
    const first = this.opening?.events[0]?.kind;
    const began = first?.case === "began" ? first.value.seat : 0;
    for (const shown of [began, this.opening?.table?.setup?.firstSeat]) {
      if (shown === derived) continue;
      throw new Fault("wrong_first_player", {
        update: 1,
        shown: `${shown}`,
        derived: `${derived}`,
      });
    }
  }

  follow(update: number, { kind }: Event): void {
    if (kind.case === "answered") this.answered(update, kind.value);
    if (kind.case === "rolled") this.rolled(update, kind.value);
    if (kind.case === "drew") this.drew(update, kind.value);
    if (kind.case === "returnedCard" && !this.deck.takeBack(kind.value.card)) {
      throw new Fault("wrong_return", { update, seat: kind.value.seat, shown: kind.value.card });
    }
  }

  finish(): Tally {
    const count = this.awaited.size;
    if (count) throw new Fault("answer_dropped", { seat: this.tally.seat, count });
    return this.tally;
  }

  private get occupants() {
    return this.opening?.table?.setup?.plan?.occupants ?? [];
  }

  private answered(update: number, { seat, commandId }: Event_Answered): void {
    // A salt from a bot's seat would be one that the server chose.
    if (this.occupants[seat - 1]?.kind.case !== "player") {
      throw new Fault("answer_of_nobody", { update, seat });
    }
    this.numbers.salt = commandId;
    if (seat === this.tally.seat && !this.awaited.delete(commandId)) this.tally.unknown++;
  }

  private rolled(update: number, { seat, first, second }: Event_Rolled): void {
    const count = ++this.tally.rolls;
    if (!this.numbers.salt) this.tally.unsalted++;
    const shown = `${first}+${second}`;
    const derived = `${this.numbers.below(6) + 1}+${this.numbers.below(6) + 1}`;
    if (shown !== derived) throw new Fault("wrong_roll", { update, seat, count, shown, derived });
  }

  private drew(update: number, { seat, card: shown, kept }: Event_Card): void {
    const count = ++this.tally.cards;
    if (!this.numbers.salt) this.tally.unsalted++;
    const derived = this.deck.draw(this.numbers, kept);
    if (derived === undefined) throw new Fault("damaged");
    if (shown !== derived) throw new Fault("wrong_card", { update, seat, count, shown, derived });
  }
}
