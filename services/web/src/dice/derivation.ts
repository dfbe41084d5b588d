// The numbers and cards that a seed gives, by docs/dice.md.
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes, utf8ToBytes } from "@noble/hashes/utils.js";

const RANGE = 2 ** 32;

export class Numbers {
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

/** Cards are counted by their places in `cards`, since two may have one id. */
export class Deck {
  private left: number[] = [];
  private readonly held: number[] = [];

  constructor(private readonly cards: string[]) {}

  /** Nothing, if every card is held. */
  draw(numbers: Numbers, kept: boolean): string | undefined {
    if (!this.left.length) {
      const held = new Set(this.held);
      this.left = [...this.cards.keys()].filter((place) => !held.has(place));
    }
    if (!this.left.length) return undefined;
    const [place = 0] = this.left.splice(numbers.below(this.left.length), 1);
    if (kept) this.held.push(place);
    return this.cards[place];
  }

  /** False if no such card is held. */
  takeBack(card: string): boolean {
    const index = this.held.findIndex((place) => this.cards[place] === card);
    if (index >= 0) this.held.splice(index, 1);
    return index >= 0;
  }
}
