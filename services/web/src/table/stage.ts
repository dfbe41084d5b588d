// Acts out events one after another: dice tumble, tokens walk, cards turn, money floats.
//
// Each step is a little shorter than the allowance that the table gives for it, so watching costs
// the player no time. A stage that is hidden or has fallen behind skips to the end.
import { batch, signal } from "@preact/signals";
import type { Event, Event_Card, Event_Paid, Event_Rolled } from "#v1/table";

const ROLL_MS = 850;
const STEP_MS = 135;
const JUMP_MS = 800;
const CARD_MS = 1400;
const MOST_WAITING = 24;
const MOST_BEHIND_MS = 6000;

interface Step {
  /** In game time. */
  ms: number;
  run(): void;
  /** It changes what is true on the screen, so it is run even when skipped. */
  lasting?: boolean;
}

/** Something that happened; `key` tells it from the last that looked the same. */
export type Keyed<T> = { key: number; value: T };

export class Stage {
  readonly moving = signal(false);
  /** Where tokens are in mid-move, by seat. The others are where the view says. */
  readonly tokens = signal<Record<number, { square: number; flying: boolean }>>({});
  readonly dice = signal<Keyed<Event_Rolled> | undefined>(undefined);
  readonly card = signal<Event_Card | undefined>(undefined);
  readonly payments = signal<Keyed<Event_Paid>[]>([]);
  /** The last few events to have been acted out, oldest first. */
  readonly told = signal<Keyed<Event>[]>([]);
  private steps: Step[] = [];
  private timer?: number;
  private lastKey = 0;

  constructor(
    private readonly squares: number,
    /** Game time per real time. */
    public speed: number,
  ) {}

  /** Acts out `events` after those before them, then calls `done`. */
  act(events: Event[], done: () => void): void {
    const waiting = this.steps.filter((step) => step.lasting).length;
    const behindMs = this.steps.reduce((sum, step) => sum + step.ms, 0);
    if (waiting > MOST_WAITING || behindMs > MOST_BEHIND_MS) this.skip();
    this.steps.push(...events.flatMap((event) => this.stepsOf(event)));
    const finish = () => {
      this.clear();
      done();
    };
    this.steps.push({ ms: 0, run: finish, lasting: true });
    if (document.hidden) this.skip();
    else if (this.timer === undefined) this.advance();
  }

  skip(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    batch(() => {
      for (const step of this.steps.splice(0)) if (step.lasting) step.run();
      this.clear();
      this.moving.value = false;
    });
  }

  /** Drops what has been acted out, which a jump has made stale. */
  forget(): void {
    this.dice.value = undefined;
    this.told.value = [];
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
    const tell = { ms: 0, run: () => this.tell(event), lasting: true };
    switch (kind.case) {
      case "rolled": {
        const run = () => {
          this.dice.value = this.keyed(kind.value);
        };
        return [{ ms: ROLL_MS, run, lasting: true }, tell];
      }
      case "walked": {
        const { seat, origin, steps } = kind.value;
        const walk = Array.from({ length: Math.abs(steps) }, (_, index) => {
          const square = (origin + Math.sign(steps) * (index + 1) + this.squares) % this.squares;
          return { ms: STEP_MS, run: () => this.put(seat, square, false) };
        });
        return [...walk, tell];
      }
      case "jumped":
        return [
          { ms: JUMP_MS, run: () => this.put(kind.value.seat, kind.value.square, true) },
          tell,
        ];
      case "drew": {
        const run = () => {
          this.card.value = kind.value;
        };
        return [tell, { ms: CARD_MS, run }];
      }
      case "paid": {
        const run = () => {
          this.payments.value = [...this.payments.value.slice(-3), this.keyed(kind.value)];
        };
        return [tell, { ms: 0, run }];
      }
      default:
        return [tell];
    }
  }

  private put(seat: number, square: number, flying: boolean): void {
    this.card.value = undefined;
    this.tokens.value = { ...this.tokens.value, [seat]: { square, flying } };
  }

  private tell(event: Event): void {
    this.told.value = [...this.told.value.slice(-11), this.keyed(event)];
  }

  private keyed<T>(value: T): Keyed<T> {
    return { key: ++this.lastKey, value };
  }
}
