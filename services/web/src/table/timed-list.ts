import { signal } from "@preact/signals";

/** A value with a unique key, so that equal values render as separate items. */
export type Keyed<T> = { key: number; value: T };

interface Timing {
  /** The least time between two items' appearances. */
  gapMs: number;
  lifeMs: number;
  /** Beyond this many, the oldest that has not appeared is dropped. */
  maxWaiting: number;
}

/** Items that appear one after another and then expire, without holding up anything else. */
export class TimedList<T> {
  readonly items = signal<Keyed<T>[]>([]);
  private waiting: T[] = [];
  private timer?: number;
  private lastKey = 0;

  constructor(
    private readonly timing: Timing,
    private readonly speed: () => number,
  ) {}

  add(value: T): void {
    this.waiting = [...this.waiting, value].slice(-this.timing.maxWaiting);
    if (this.timer === undefined) this.showNext();
  }

  clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.waiting = [];
    this.items.value = [];
  }

  private showNext(): void {
    const value = this.waiting.shift();
    this.timer = undefined;
    if (value === undefined) return;
    const item = { key: ++this.lastKey, value };
    this.items.value = [...this.items.peek(), item];
    setTimeout(() => {
      this.items.value = this.items.peek().filter((other) => other !== item);
    }, this.timing.lifeMs / this.speed());
    this.timer = setTimeout(() => this.showNext(), this.timing.gapMs / this.speed());
  }
}
