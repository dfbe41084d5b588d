// The random numbers and card draws derived from a seed, as docs/dice.md specifies.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";

const RANGE = 2 ** 32;

export class Rng {
  salt = "";
  counter = 0;

  constructor(private readonly seed: Uint8Array) {}

  below(bound: number): number {
    for (;;) {
      const counter = new Uint8Array(8);
      new DataView(counter.buffer).setBigUint64(0, BigInt(this.counter++));
      const digest = hmac(sha256, this.seed, concatBytes(counter, utf8ToBytes(this.salt)));
      const value = new DataView(digest.buffer, digest.byteOffset).getUint32(0);
      if (value < RANGE - (RANGE % bound)) return value % bound;
    }
  }
}

/** Cards are tracked by index in `cards`, since two may share an id. */
export class Deck {
  private remaining: number[] = [];
  private readonly held: number[] = [];

  constructor(private readonly cards: string[]) {}

  /** Undefined if every card is held. */
  draw(rng: Rng, kept: boolean): string | undefined {
    if (!this.remaining.length) {
      const held = new Set(this.held);
      this.remaining = [...this.cards.keys()].filter((place) => !held.has(place));
    }
    if (!this.remaining.length) return undefined;
    const [place = 0] = this.remaining.splice(rng.below(this.remaining.length), 1);
    if (kept) this.held.push(place);
    return this.cards[place];
  }

  /** False if no such card is held. */
  returnCard(card: string): boolean {
    const index = this.held.findIndex((place) => this.cards[place] === card);
    if (index >= 0) this.held.splice(index, 1);
    return index >= 0;
  }
}
