// Plays a finished game's updates into a Table, just as a live room would.
import { signal } from "@preact/signals";
import type { Update } from "#v1/table";
import { type Moment, momentsOf } from "../table/moments";
import type { Table } from "../table/table";

const SPEEDS = [1, 2, 4, 8];
const STEP_INTERVAL_MS = 500;

export class Playback {
  readonly playing = signal(false);
  readonly speed = signal(1);
  readonly moments: { update: Update; moment: Moment }[];
  private timer = 0;

  /** `updates` are the whole game, from number 1. */
  constructor(
    readonly table: Table,
    private readonly updates: Update[],
  ) {
    table.history.add(updates);
    this.moments = updates.flatMap((update) =>
      momentsOf(table, update).map((moment) => ({ update, moment })),
    );
  }

  get length(): number {
    return this.updates.length;
  }

  get hasResult(): boolean {
    return !!this.updates.at(-1)?.table?.result;
  }

  get position(): number {
    return this.table.latest.value.number;
  }

  play(): void {
    if (this.position === this.length) this.seek(1);
    this.playing.value = true;
    this.tick();
  }

  pause(): void {
    clearTimeout(this.timer);
    this.playing.value = false;
  }

  step(): void {
    this.pause();
    this.table.animator.skip();
    this.feedNext();
  }

  seek(number: number): void {
    this.pause();
    const update = this.updates[number - 1];
    if (update) this.table.jumpTo(update);
  }

  /** Goes to an update by playing it, so that its events are seen. */
  show(number: number): void {
    this.seek(Math.min(number, this.length) - 1 || 1);
    if (number > 1) this.step();
  }

  changeSpeed(): void {
    this.speed.value = SPEEDS[SPEEDS.indexOf(this.speed.value) + 1] ?? 1;
    this.table.animator.speed = this.speed.value;
  }

  private tick(): void {
    // A hidden tab skips animations, so the replay would run ahead unseen.
    if (!this.table.animator.moving.value && !document.hidden) this.feedNext();
    if (this.position === this.length) this.pause();
    else this.timer = setTimeout(() => this.tick(), STEP_INTERVAL_MS / this.speed.value);
  }

  private feedNext(): void {
    const next = this.updates[this.position];
    if (next) this.table.feed(next);
  }
}
