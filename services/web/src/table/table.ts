// The state of the game screen, fed with updates by a live room or a replay.
//
// `latest` is the last update fed; it becomes `shown` once its events have been animated.
// Everything is rendered from `shown`, so that no prompt reveals a roll before its animation ends.
import { create, equals } from "@bufbuild/protobuf";
import { batch, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import { supersedes } from "@roundtrip/client";
import { type Board, type Move, MoveSchema } from "#v1/games";
import type { GetHintResponse } from "#v1/gateway";
import {
  type Choice,
  type Command,
  Control,
  type Event,
  type Occupant,
  Phase,
  type TableView,
  TableViewSchema,
  type Update,
} from "#v1/table";
import type { Game } from "../games/game";
import { bidiIsolate, type Scope, t } from "../i18n/template";
import type { Pause } from "../net/pause";
import { nameAtSeat } from "../ui/occupant";
import { Animator } from "./animator";
import { History } from "./history";
import { momentsOf } from "./moments";

/** What a player can do in a live game. */
export interface TableActions {
  /** Commands that have had no answer yet. */
  pending: ReadonlySignal<Command[]>;
  hint: ReadonlySignal<GetHintResponse | undefined>;
  /** When the table fell out of date, by `performance.now()`. Its clocks stop there. */
  staleAt: ReadonlySignal<number | undefined>;
  pause: Pause;

  /** `prompt` is 0 for an aside. */
  play(move: Move, prompt: number): void;
  resume(): void;
  leave(): void;
  askHint(): Promise<void>;
}

interface TableOptions {
  board: Board;
  game: Game;
  update: Update;
  /** When `update` came, by `performance.now()`. */
  at?: number;
  /** Game time per real time. */
  speed?: number;
  /** Unset in a replay, where nothing can be played and the clocks are stopped. */
  actions?: TableActions;
}

export class Table implements Scope {
  readonly board: Board;
  readonly game: Game;
  readonly actions?: TableActions;
  readonly latest: Signal<Update>;
  readonly shown: Signal<Update>;
  readonly history = new History();
  readonly animator: Animator;
  /** The square that the player has tapped. Each of the player's prompts clears it. */
  readonly picked = signal<number | undefined>(undefined);
  /** Something has been sold for the open debt. */
  hasSoldInDebt = false;
  private shownAt: number;

  constructor({ board, game, update, at = performance.now(), speed = 1, actions }: TableOptions) {
    this.board = board;
    this.game = game;
    this.actions = actions;
    this.latest = signal(update);
    this.shown = signal(update);
    this.shownAt = at;
    this.animator = new Animator(game.squares(board), speed);
    this.history.add([update]);
  }

  /** Animates the next update. A snapshot, or an update after a gap, is shown at once. */
  feed(update: Update): void {
    const last = this.latest.peek();
    this.history.add([update]);
    if (!supersedes(update, last)) return;
    if (update.snapshot || update.number > last.number + 1) {
      this.jumpTo(update);
      return;
    }
    const at = performance.now();
    this.latest.value = update;
    const events = this.history.eventsOf(update);
    this.animator.animate(events, momentsOf(this, update), () => this.show(update, at));
  }

  /** Shows any update at once, an earlier one too. */
  jumpTo(update: Update): void {
    batch(() => {
      this.animator.skip();
      this.animator.reset();
      this.latest.value = update;
      this.show(update, performance.now());
    });
  }

  get view(): TableView {
    return this.shown.value.table ?? create(TableViewSchema);
  }

  get occupants(): Occupant[] {
    return this.view.setup?.plan?.occupants ?? [];
  }

  /** Every seat's number. */
  get seats(): number[] {
    return this.view.seats.map((_, index) => index + 1);
  }

  /** The player's seat; 0 for a spectator. */
  get seat(): number {
    return this.shown.value.own?.seat ?? 0;
  }

  get ended(): boolean {
    return this.view.phase === Phase.OVER || this.view.phase === Phase.CLOSED;
  }

  /** The open prompt is the player's to answer now. */
  get asked(): boolean {
    const { prompt, seats } = this.view;
    const inControl = seats[this.seat - 1]?.control === Control.HUMAN;
    // An animation of something else, such as the others' trade, leaves the prompt open.
    const isPassing =
      this.animator.moving.value && this.latest.value.table?.prompt?.id !== prompt?.id;
    return inControl && prompt?.seat === this.seat && !isPassing;
  }

  get choices(): Choice[] {
    return (this.shown.value.own?.choices ?? []).filter((choice) => choice.aside || this.asked);
  }

  /** The move that the hint names, while its prompt is open. */
  get hinted(): Move | undefined {
    const hint = this.actions?.hint.value;
    return this.asked && hint?.prompt === this.view.prompt?.id ? hint?.move : undefined;
  }

  /** Game ms since the shown update, by a monotonic clock. */
  sinceShown(): number {
    return this.view.phase === Phase.RUNNING ? this.wallSinceShown() : 0;
  }

  /** The same in wall time, which goes on in a pause. */
  wallSinceShown(): number {
    if (!this.actions) return 0;
    const now = this.actions.staleAt.value ?? performance.now();
    return Math.max(0, now - this.shownAt) * this.animator.speed;
  }

  choose({ move, aside }: Pick<Choice, "move" | "aside">): void {
    // Ignore a second tap while the first is unanswered.
    if (!move || this.actions?.pending.peek().length) return;
    this.actions?.play(move, aside ? 0 : (this.view.prompt?.id ?? 0));
  }

  isPending(move: Move | undefined): boolean {
    const pending = this.actions?.pending.value ?? [];
    return pending.some(({ kind }) => kind.case === "move" && isSameMove(kind.value, move));
  }

  occupantName(seat: number): string {
    return nameAtSeat(this.occupants, seat, this.shown.value.roomId);
  }

  seatName(seat: number): string {
    return `P${seat} ${bidiIsolate(this.occupantName(seat))}`;
  }

  eventDetail(event: Event): string {
    return this.game.eventDetail?.(this, event) ?? "";
  }

  /** A sentence of the catalogue, with this table's names. */
  say(key: string, values?: object): string {
    return t(key, values, this);
  }

  private show(update: Update, at: number): void {
    const prompt = update.table?.prompt;
    const before = this.shown.peek().table?.prompt;
    const concernsPlayer = [prompt?.seat, before?.seat].includes(update.own?.seat ?? -1);
    // A sale that leaves a debt open is done with its square too, so the next one is at hand.
    const worthOf = ({ table }: Update) => table?.seats[(prompt?.seat ?? 0) - 1]?.worth;
    const soldInDebt = prompt?.kind === "debt" && worthOf(update) !== worthOf(this.shown.peek());
    if (concernsPlayer && (prompt?.id !== before?.id || soldInDebt)) this.picked.value = undefined;
    this.hasSoldInDebt = prompt?.id === before?.id && (this.hasSoldInDebt || soldInDebt);
    this.shownAt = at;
    this.shown.value = update;
  }
}

export function isSameMove(one: Move | undefined, other: Move | undefined): boolean {
  return !!one && !!other && equals(MoveSchema, one, other);
}
