// A live room: feeds a Table from the Play stream, and sends the player's commands.
import { computed, signal } from "@preact/signals";
import { type CommandKind, newCommand, Refused } from "@roundtrip/client";
import type { Move } from "#v1/games";
import { GatewayService, type GetHintResponse, type PlayResponse } from "#v1/gateway";
import type { Refusal } from "#v1/refusal";
import type { Command, Update } from "#v1/table";
import { noteAnswer, noteCommitment } from "../dice/notes";
import { loadGame } from "../games/registry";
import { describeRefusal } from "../i18n/template";
import { Table, type TableActions } from "../table/table";
import { toast, toastOnRefusal } from "../ui/toast";
import { fetchBoard, fetchHistory } from "./cache";
import { fetchOwnEvents, lacksOwnEvents } from "./own-events";
import { Pause } from "./pause";
import { session } from "./session";
import { reload } from "./version";

const RETRY_MS = 2000;

export class LiveRoom implements TableActions {
  /** Unset until the first update, the board and the game's code have come. */
  readonly table = signal<Table | undefined>(undefined);
  /** Why the room cannot be followed. */
  readonly unfollowReason = signal<Refusal | undefined>(undefined);
  readonly pending = signal<Command[]>([]);
  readonly hint = signal<GetHintResponse | undefined>(undefined);
  /** The player has given up the seat. */
  readonly left = signal(false);
  /** Set from a lost connection or a stall until the next update. */
  private readonly lostAt = signal<number | undefined>(undefined);
  /** When the table fell out of date, by `performance.now()`. */
  readonly staleAt = computed(() => this.lostAt.value ?? session.silentAt.value);
  readonly pause = new Pause({
    latest: () => this.table.value?.latest.value,
    pending: () => this.pending.value,
    send: (kind) => void this.sendCommand({ case: kind, value: {} }),
  });
  readonly reconnecting = computed(() => !session.online.value || this.staleAt.value !== undefined);
  private first?: { update: Update; at: number };
  private opening = false;
  private backfilling = false;
  private closed = false;

  constructor(readonly id: string) {}

  onMessage(kind: PlayResponse["kind"]): void {
    if (kind.case === "update" && kind.value.roomId === this.id) this.onUpdate(kind.value);
    if (kind.case === "stalled" && kind.value.roomId === this.id) this.markStale();
    if (kind.case === "unfollowed" && kind.value.roomId === this.id) {
      this.unfollowReason.value = kind.value.refusal;
    }
  }

  /** The table is out of date until the next update. */
  markStale(): void {
    this.lostAt.value = this.staleAt.peek() ?? performance.now();
  }

  close(): void {
    this.closed = true;
    this.pause.dispose();
    for (const { id } of this.pending.peek()) session.outbox.drop(id);
    this.table.peek()?.animator.skip();
  }

  play(move: Move, prompt: number): void {
    void this.sendCommand({ case: "move", value: move }, prompt);
  }

  resume(): void {
    void this.sendCommand({ case: "resume", value: {} });
  }

  leave(): void {
    void this.sendCommand({ case: "leave", value: {} });
  }

  async askHint(): Promise<void> {
    const request = session.call(GatewayService.method.getHint, { roomId: this.id });
    this.hint.value = await toastOnRefusal(request);
  }

  private async sendCommand(kind: CommandKind, prompt = 0): Promise<void> {
    const seen = { roomId: this.id, number: this.table.peek()?.latest.peek().number ?? 0 };
    const command = newCommand(kind, seen, prompt);
    this.pending.value = [...this.pending.value, command];
    const outcome = await session.outbox.submit(command).then(
      (answer) => answer.outcome,
      (error: Refused) => ({ case: "refusal", value: error.refusal }) as const,
    );
    this.pending.value = this.pending.value.filter((other) => other !== command);
    if (outcome.case === "refusal") {
      const isTold = command.kind.case !== "pause" || !this.pause.isAutomatic;
      if (isTold) toast(describeRefusal(outcome.value, this.table.peek()));
    } else if (command.kind.case === "leave") this.left.value = true;
    else if (command.prompt) noteAnswer(this.id, command.id);
  }

  private onUpdate(update: Update): void {
    this.lostAt.value = undefined;
    this.unfollowReason.value = undefined;
    const table = this.table.peek();
    if (table) {
      table.feed(update);
      void this.backfillHistory(table);
      return;
    }
    const { own, table: view } = update;
    if (own?.seat && view?.setup) noteCommitment(this.id, own.seat, view.setup.commitment);
    this.first = { update, at: performance.now() };
    void this.open();
  }

  private async open(): Promise<void> {
    const setup = this.first?.update.table?.setup;
    if (this.opening || this.closed || !setup?.plan) return;
    this.opening = true;
    try {
      const [board, game] = await Promise.all([
        fetchBoard(setup.boardHash),
        loadGame(setup.plan.game),
      ]);
      if (!this.first) return;
      const speed = session.welcome.peek()?.timeScale || 1;
      const table = new Table({ board, game, speed, actions: this, ...this.first });
      this.table.value = table;
      void this.backfillHistory(table);
    } catch (error) {
      if (error instanceof Refused) this.unfollowReason.value = error.refusal;
      // A later release of the page may know this game.
      else if (session.online.peek()) reload();
      this.opening = false;
      setTimeout(() => this.open(), RETRY_MS);
    }
  }

  /** Fetches the updates that the stream did not bring, for the history and the chart. */
  private async backfillHistory(table: Table): Promise<void> {
    const known = table.history.contiguous;
    const { number } = table.latest.peek();
    const lacksOwn = table.seat > 0 && lacksOwnEvents(table, number);
    if (this.backfilling || this.closed || (known >= number && !lacksOwn)) return;
    this.backfilling = true;
    if (known < number) table.history.add(await fetchHistory(this.id, known).catch(() => []));
    await fetchOwnEvents(table, number);
    setTimeout(() => {
      this.backfilling = false;
      void this.backfillHistory(table);
    }, RETRY_MS);
  }
}
