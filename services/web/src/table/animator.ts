// The animation queue: plays rolls, token moves, cards and payments in order.
//
// Each step is a little shorter than the server's allowance for it, so watching costs the player no
// time. The queue skips to the end when the tab is hidden or has fallen behind.
// Payments and big moments have no allowance, so they play beside the queue and never delay it.
import { batch, signal } from "@preact/signals";
import type { Event, Event_Card, Event_Paid, Event_Rolled } from "#v1/table";
import type { Moment } from "./moments";
import { type Keyed, TimedList } from "./timed-list";

const ROLL_MS = 850;
const STEP_MS = 135;
const JUMP_MS = 800;
const CARD_MS = 1400;
const MOMENT_MS = 2000;
const PAYMENTS = { gapMs: 500, lifeMs: 2200, maxWaiting: 6 };
const MOMENTS = { gapMs: MOMENT_MS, lifeMs: MOMENT_MS, maxWaiting: 2 };
const MAX_QUEUED = 24;
const MAX_LAG_MS = 6000;

interface Step {
  /** In game time. */
  ms: number;
  run(): void;
  /** The step changes lasting state, so it runs even when skipped. */
  required?: boolean;
}

export class Animator {
  readonly moving = signal(false);
  /** Where tokens are in mid-move, by seat. The others are where the view says. */
  readonly tokens = signal<Record<number, { square: number; flying: boolean }>>({});
  readonly dice = signal<Keyed<Event_Rolled> | undefined>(undefined);
  readonly card = signal<Event_Card | undefined>(undefined);
  readonly payments = new TimedList<Event_Paid>(PAYMENTS, () => this.speed);
  readonly moments = new TimedList<Moment>(MOMENTS, () => this.speed);
  /** The last few animated events, oldest first. */
  readonly recentEvents = signal<Keyed<Event>[]>([]);
  private steps: Step[] = [];
  private timer?: number;
  private lastKey = 0;

  constructor(
    private readonly squares: number,
    /** Game time per real time. */
    public speed: number,
  ) {}

  /** Queues the animation of `events`, starts `moments`, then calls `done`. */
  animate(events: Event[], moments: Moment[], done: () => void): void {
    const waiting = this.steps.filter((step) => step.required).length;
    const behindMs = this.steps.reduce((sum, step) => sum + step.ms, 0);
    if (waiting > MAX_QUEUED || behindMs > MAX_LAG_MS) this.skip();
    this.steps.push(...events.flatMap((event) => this.stepsOf(event)));
    // No prompt follows the win, so the last moments may keep the result waiting.
    const isEnd = moments.at(-1)?.kind === "win";
    for (const moment of moments.slice(-MOMENTS.maxWaiting)) {
      const run = () => {
        this.card.value = undefined;
        if (isEnd) this.moments.clear();
        this.moments.add(moment);
      };
      this.steps.push({ ms: isEnd ? MOMENT_MS : 0, run });
    }
    const finish = () => {
      this.clear();
      done();
    };
    this.steps.push({ ms: 0, run: finish, required: true });
    if (document.hidden) this.skip();
    else if (this.timer === undefined) this.advance();
  }

  skip(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    batch(() => {
      for (const step of this.steps.splice(0)) if (step.required) step.run();
      this.clear();
      this.payments.clear();
      this.moments.clear();
      this.moving.value = false;
    });
  }

  /** Clears the dice and the recent events, which are stale after a jump. */
  reset(): void {
    this.dice.value = undefined;
    this.recentEvents.value = [];
  }

  private advance(): void {
    if (document.hidden) this.skip();
    this.timer = undefined;
    batch(() => {
      for (let step = this.steps.shift(); step; step = this.steps.shift()) {
        step.run();
        if (!step.ms) continue;
        this.timer = setTimeout(() => this.advance(), step.ms / this.speed);
        break;
      }
      this.moving.value = this.timer !== undefined;
    });
  }

  private clear(): void {
    this.tokens.value = {};
    this.card.value = undefined;
  }

  private stepsOf(event: Event): Step[] {
    const { kind } = event;
    const record = { ms: 0, run: () => this.record(event), required: true };
    switch (kind.case) {
      case "rolled": {
        const run = () => {
          this.dice.value = this.keyed(kind.value);
        };
        return [{ ms: ROLL_MS, run, required: true }, record];
      }
      case "walked": {
        const { seat, origin, steps } = kind.value;
        const walk = Array.from({ length: Math.abs(steps) }, (_, index) => {
          const square = (origin + Math.sign(steps) * (index + 1) + this.squares) % this.squares;
          return { ms: STEP_MS, run: () => this.moveToken(seat, square, false) };
        });
        return [...walk, record];
      }
      case "jumped":
        return [
          { ms: JUMP_MS, run: () => this.moveToken(kind.value.seat, kind.value.square, true) },
          record,
        ];
      case "drew": {
        const run = () => {
          this.card.value = kind.value;
        };
        return [record, { ms: CARD_MS, run }];
      }
      case "paid":
        return [record, { ms: 0, run: () => this.payments.add(kind.value) }];
      default:
        return [record];
    }
  }

  private moveToken(seat: number, square: number, flying: boolean): void {
    this.card.value = undefined;
    this.tokens.value = { ...this.tokens.value, [seat]: { square, flying } };
  }

  private record(event: Event): void {
    this.recentEvents.value = [...this.recentEvents.value.slice(-11), this.keyed(event)];
  }

  private keyed<T>(value: T): Keyed<T> {
    return { key: ++this.lastKey, value };
  }
}
