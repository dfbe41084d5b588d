// A room followed live: it feeds a Table from the Play stream, and is the player's hand at it.
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { computed, signal } from "@preact/signals";
import type { Move } from "#v1/games";
import { GatewayService, type GetHintResponse, type PlayResponse } from "#v1/gateway";
import type { Refusal } from "#v1/refusal";
import { type Answer, type Command, CommandSchema, type Update } from "#v1/table";
import { loadGame } from "../games/registry";
import { type Hand, Table } from "../table/table";
import { attempt, toast } from "../ui/toast";
import { explain } from "../words/template";
import { newId } from "./ids";
import { keepAnswer, keepCommitment } from "./kept";
import { session } from "./session";
import { fetchBoard, fetchHistory } from "./shelf";
import { Refused } from "./socket";
import { reload } from "./version";

const RETRY_MS = 2000;

export class Room implements Hand {
  /** Unset until the first update, the board and the game's code have come. */
  readonly table = signal<Table | undefined>(undefined);
  /** Why the room cannot be followed. */
  readonly gone = signal<Refusal | undefined>(undefined);
  readonly pending = signal<Command[]>([]);
  readonly hint = signal<GetHintResponse | undefined>(undefined);
  /** The player has given up the seat. */
  readonly left = signal(false);
  private readonly caughtUp = signal(false);
  readonly reconnecting = computed(() => !(session.online.value && this.caughtUp.value));
  private first?: { update: Update; at: number };
  private opening = false;
  private recalling = false;
  private closed = false;

  constructor(readonly id: string) {}

  hear(kind: PlayResponse["kind"]): void {
    if (kind.case === "welcome") {
      for (const value of this.pending.peek()) session.send({ case: "command", value });
    }
    if (kind.case === "answer") this.answered(kind.value);
    if (kind.case === "update" && kind.value.roomId === this.id) this.updated(kind.value);
    if (kind.case === "stalled" && kind.value.roomId === this.id) this.fallBehind();
    if (kind.case === "unfollowed" && kind.value.roomId === this.id) {
      this.gone.value = kind.value.refusal;
    }
  }

  /** The table is out of date until the next update. */
  fallBehind(): void {
    this.caughtUp.value = false;
  }

  close(): void {
    this.closed = true;
    this.table.peek()?.stage.skip();
  }

  play(move: Move, prompt: number): void {
    this.command({ prompt, kind: { case: "move", value: move } });
  }

  resume(): void {
    this.command({ kind: { case: "resume", value: {} } });
  }

  leave(): void {
    this.command({ kind: { case: "leave", value: {} } });
  }

  async askHint(): Promise<void> {
    const asked = session.call(GatewayService.method.getHint, { roomId: this.id });
    this.hint.value = await attempt(asked);
  }

  private command(fields: Pick<MessageInitShape<typeof CommandSchema>, "prompt" | "kind">): void {
    const command = create(CommandSchema, fields);
    command.id = newId();
    command.roomId = this.id;
    command.seen = this.table.peek()?.latest.peek().number ?? 0;
    this.pending.value = [...this.pending.value, command];
    session.send({ case: "command", value: command });
  }

  private answered({ commandId, outcome }: Answer): void {
    const command = this.pending.value.find(({ id }) => id === commandId);
    if (!command) return;
    this.pending.value = this.pending.value.filter((other) => other !== command);
    if (outcome.case === "refusal") toast(explain(outcome.value, this.table.peek()));
    else if (command.kind.case === "leave") this.left.value = true;
    else if (command.prompt) keepAnswer(this.id, commandId);
  }

  private updated(update: Update): void {
    this.caughtUp.value = true;
    this.gone.value = undefined;
    const table = this.table.peek();
    if (table) {
      table.feed(update);
      void this.recall(table);
      return;
    }
    const { own, table: view } = update;
    if (own?.seat && view?.setup) keepCommitment(this.id, own.seat, view.setup.commitment);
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
      const table = new Table({ board, game, speed, hand: this, ...this.first });
      this.table.value = table;
      void this.recall(table);
    } catch (error) {
      if (error instanceof Refused) this.gone.value = error.refusal;
      // A later release of the page may know this game.
      else if (session.online.peek()) reload();
      this.opening = false;
      setTimeout(() => this.open(), RETRY_MS);
    }
  }

  /** Fetches the updates that the stream did not bring, for the history and the chart. */
  private async recall(table: Table): Promise<void> {
    const known = table.history.unbroken;
    if (this.recalling || this.closed || known >= table.latest.peek().number) return;
    this.recalling = true;
    table.history.add(await fetchHistory(this.id, known).catch(() => []));
    setTimeout(() => {
      this.recalling = false;
      void this.recall(table);
    }, RETRY_MS);
  }
}
