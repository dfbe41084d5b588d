// The public client: one player's state, calls and moves, as promises.
import { create, type DescMethodUnary, type MessageInitShape } from "@bufbuild/protobuf";
import { Account, type TokenProvider } from "./account.js";
import { type Api, createApi } from "./api.js";
import { retryAfterMs } from "./backoff.js";
import type { MoveSchema } from "./gen/roundtrip/v1/games_pb.js";
import { type ChatLine, type Emoticon, SaySchema } from "./gen/roundtrip/v1/gateway_pb.js";
import type { Place } from "./gen/roundtrip/v1/matchmaking_pb.js";
import { RefusalCode, RefusalSchema } from "./gen/roundtrip/v1/refusal_pb.js";
import { type Replay, ReplaySchema } from "./gen/roundtrip/v1/replay_pb.js";
import type { Review } from "./gen/roundtrip/v1/review_pb.js";
import type { Command, Update } from "./gen/roundtrip/v1/table_pb.js";
import { changesToken, Guest } from "./guest.js";
import { newId } from "./ids.js";
import { Kept } from "./kept.js";
import { isOverCommandLimit, Refused, unavailable } from "./refused.js";
import { readReview } from "./review.js";
import { Session, type Status, type StreamMessage } from "./session.js";
import type { SocketOptions } from "./socket.js";
import { apply, following, type State } from "./state.js";
import { Listeners, Store } from "./store.js";
import { type CommandKind, hasEnded, isOwnTurn, newCommand, readHistory } from "./updates.js";

const REPLAY_FORMAT = "roundtrip-replay-1";
const PATIENCE_MS = 60000;
/** A timer of more than this fires at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface ClientOptions extends SocketOptions {
  /** A saved guest's token, or a function that gives an app's user a fresh one. Else a new guest. */
  token?: string | TokenProvider;
  /** Called with a guest's token whenever that changes. It is the guest's only identity. */
  onToken?(token: string): void;
  /** For a new guest. */
  nickname?: string;
  /** A room to follow from the start. */
  roomId?: string;
}

/** One player. It reconnects, repeats what had no answer and renews its token, until `close`. */
export class Client {
  /** Every unary call, such as `api.createLobby({ rules: { game: "travel" } })`. */
  readonly api: Api = createApi((method, request) => this.call(method, request));
  private readonly store: Store;
  private readonly messages = new Listeners<StreamMessage>();
  private readonly kept = new Kept();
  private readonly credentials: Account | Guest;
  private readonly session: Session;
  private readonly patienceMs: number;
  /** A saved guest is renewed at each visit, so that one who keeps coming never expires. */
  private isRenewalDue = false;
  /** A call has seated the player, and the stream has yet to say so. */
  private isSeatAwaited = false;

  /** `gateways` is the page's address, such as `http://127.0.0.1:8080`, or several to fail over. */
  constructor(gateways: string | readonly string[], options: ClientOptions = {}) {
    const { token, roomId = "", patienceMs = PATIENCE_MS } = options;
    if (!(patienceMs > 0)) throw new RangeError("patienceMs must be above 0.");
    this.patienceMs = Math.min(patienceMs, MAX_TIMER_MS);
    this.store = new Store({ online: false, roomId, stalled: false, chat: [] });
    this.credentials =
      typeof token === "function"
        ? new Account(token)
        : new Guest(token?.trim() ?? "", () => this.session, options);
    this.session = new Session(gateways, {
      WebSocket: options.WebSocket,
      patienceMs: this.patienceMs,
      credentials: () => this.credentials,
      onStatus: (status) => this.onStatus(status),
      onMessage: (message) => this.onMessage(message),
      onOtherPlayer: (why) => this.end(why),
    });
    this.session.follow(roomId);
    this.isRenewalDue = !!this.token;
    if (this.token) this.session.useToken();
  }

  /** What it knows now. Each change makes a new object. */
  get state(): State {
    return this.store.state;
  }

  get token(): string {
    return this.credentials.token;
  }

  /** Resolves once the player is signed in and `state.place` is known. If it fails, it closes. */
  async connect(): Promise<void> {
    this.session.start();
    const connected = this.waitFor(({ online, place }) => online && place);
    await this.patiently(connected, (failure) => this.end(failure));
  }

  /** Ends it for good. Whatever is under way fails, and a seat is held as for any disconnection. */
  close(): void {
    this.end(new Refused(unavailable(), "the client is closed"));
  }

  /** For when an app returns to the foreground. In a browser that is noticed anyway. */
  wake(): void {
    this.session.wake();
  }

  /** Calls `listener` at each change of `state`, until the returned function is called. */
  readonly subscribe = (listener: (state: State) => void): (() => void) =>
    this.store.listeners.add(listener);

  /** The same for each message, once `state` shows it. Outdated updates and repeats are left out. */
  readonly listen = (listener: (message: StreamMessage) => void): (() => void) =>
    this.messages.add(listener);

  /** What `look` returns, once that is truthy. It has no time limit, but fails on closing. */
  waitFor<T>(look: (state: State) => T | false | undefined): Promise<T> {
    return this.store.waitFor(look);
  }

  /** The followed room's latest update, once it is as wanted. */
  waitForUpdate(wanted: (update: Update) => unknown = () => true): Promise<Update> {
    this.session.start();
    return this.waitFor(({ update, unfollowed }) => {
      const found = update && wanted(update) ? update : undefined;
      if (unfollowed && !(found && hasEnded(found))) throw new Refused(unfollowed);
      return found;
    });
  }

  /** The update in which the player has a prompt to answer; undefined once the game has ended. */
  async nextTurn(): Promise<Update | undefined> {
    const update = await this.waitForUpdate((each) => hasEnded(each) || isOwnTurn(each));
    return hasEnded(update) ? undefined : update;
  }

  /**
   * Answers the prompt of `seen`, or the latest, and gives the number of the update that shows it.
   * Without a move, it makes the one that the deadline would.
   */
  move(move?: MessageInitShape<typeof MoveSchema>, seen = this.state.update): Promise<number> {
    const prompt = seen?.table?.prompt;
    return this.command(
      { case: "move", value: move ?? prompt?.defaultMove ?? {} },
      seen,
      prompt?.id,
    );
  }

  /** Takes the seat back from the bot that stands in for a player who is away. */
  resume(): Promise<number> {
    return this.command({ case: "resume", value: {} });
  }

  /** Stops the game, for a player who is alone with bots. */
  pause(): Promise<number> {
    return this.command({ case: "pause", value: {} });
  }

  unpause(): Promise<number> {
    return this.command({ case: "unpause", value: {} });
  }

  /** Gives up the seat for good. */
  leave(): Promise<number> {
    return this.command({ case: "leave", value: {} });
  }

  /** Follows a room, as its player or a spectator, and gives its latest update. */
  async follow(roomId: string): Promise<Update> {
    if (!roomId) throw refused(RefusalCode.MALFORMED, { field: "room_id" });
    this.session.start();
    this.session.follow(roomId);
    this.store.set(following(this.state, roomId));
    return this.patiently(this.waitForUpdate());
  }

  /** Stops following. A game that the player starts later is followed again. */
  unfollow(): void {
    this.setState(following(this.state, ""));
  }

  /** Says a line at the player's table, and gives it as the others received it. */
  async say(words: string | Emoticon): Promise<ChatLine> {
    await this.ready("place");
    await this.patiently(this.waitFor(() => !this.isSeatAwaited));
    const say = create(SaySchema, { id: newId() });
    say.kind =
      typeof words === "string"
        ? { case: "text", value: words }
        : { case: "emoticon", value: words };
    const { outbox } = this.session;
    return this.patiently(outbox.say(say), () => outbox.drop(say.id));
  }

  /** Every public update of a game after number `after`, however many pages they fill. */
  history(roomId: string, after = 0): Promise<Update[]> {
    return readHistory((last) => this.api.getHistory({ roomId, after: last }), after);
  }

  /** A game's replay, with what this client kept of it. As JSON, it is a replay file. */
  async replay(roomId: string): Promise<Replay> {
    const updates = await this.history(roomId);
    const { board } = await this.api.getBoard({ hash: updates[0]?.table?.setup?.boardHash });
    const kept = this.kept.of(roomId);
    return create(ReplaySchema, { format: REPLAY_FORMAT, board, updates, kept });
  }

  /** The review of a game that is over. It waits while that is being worked out. */
  review(roomId: string): Promise<Review> {
    return readReview(() => this.api.getReview({ roomId }));
  }

  /** Starts, if `connect` has not, and waits for the first time that the state has this. */
  private async ready(field: "welcome" | "place"): Promise<void> {
    this.session.start();
    await this.patiently(this.waitFor((state) => state[field]));
  }

  private async call(method: DescMethodUnary, request: Record<string, unknown>): Promise<unknown> {
    await this.ready("welcome");
    if (this.credentials instanceof Guest && changesToken(method)) {
      const { token } = this;
      const response = await this.credentials.change(method, request);
      if (this.token !== token) this.session.useToken();
      return response;
    }
    const response = await this.session.call(method, request);
    const { place } = response as { place?: Place };
    if (place) this.isSeatAwaited = isSeated(place) && !isSeated(this.state.place);
    this.forgetEndedGame(place);
    return response;
  }

  /** The player has gone on to a new game, so `nextTurn` must wait for that one. */
  private forgetEndedGame(place: Place | undefined): void {
    const { update, unfollowed } = this.state;
    const next = place?.kind.value;
    if (!next || ("roomId" in next && next.roomId === update?.roomId)) return;
    if (unfollowed || (update && hasEnded(update))) this.unfollow();
  }

  private async command(kind: CommandKind, seen = this.state.update, prompt = 0): Promise<number> {
    if (this.state.closed) throw this.state.closed;
    if (!seen) throw refused(RefusalCode.NOT_SEATED);
    const command = newCommand(kind, seen, prompt);
    const number = await this.submit(command);
    this.kept.onApplied(command, seen);
    return number;
  }

  private async submit(command: Command): Promise<number> {
    const { outbox } = this.session;
    const { outcome } = await this.patiently(outbox.submit(command), () => outbox.drop(command.id));
    if (outcome.case !== "refusal") return outcome.value ?? 0;
    if (!isOverCommandLimit(outcome.value)) throw new Refused(outcome.value);
    // Or a program that moves in a loop would be refused in a loop.
    await new Promise<void>((resolve) => setTimeout(resolve, retryAfterMs(outcome.value)));
    if (this.state.closed) throw this.state.closed;
    return this.submit(command);
  }

  /** Fails if `work` takes longer than the client's patience. */
  private patiently<T>(work: Promise<T>, giveUp?: (failure: Refused) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        const { failure } = this.session;
        reject(failure);
        giveUp?.(failure);
      }, this.patienceMs);
      work.then(resolve, reject).then(() => clearTimeout(timer));
    });
  }

  private onStatus(status: Status): void {
    this.store.set({ ...this.state, ...status });
    const { refusal } = status;
    if (refusal && !this.mayPass(refusal.code)) this.end(new Refused(refusal));
  }

  private mayPass(code: RefusalCode): boolean {
    if (code === RefusalCode.TOKEN_EXPIRED) return this.credentials instanceof Account;
    return code === RefusalCode.TOO_FAST || code === RefusalCode.SERVICE_FULL;
  }

  private onMessage(message: StreamMessage): void {
    if (message.case === "pong") return;
    if (message.case === "welcome" && this.isRenewalDue) {
      this.isRenewalDue = false;
      this.session.renewToken();
    }
    if (message.case === "place" && isSeated(message.value)) this.isSeatAwaited = false;
    const before = this.state;
    const state = apply(before, message);
    if (state.update) this.kept.onUpdate(state.update);
    this.setState(state);
    if (message.case === "chat") {
      const lines = state.chat.filter((line) => message.value.lines.includes(line));
      if (lines.length) this.messages.tell({ case: "chat", value: { ...message.value, lines } });
    } else if (message.case !== "update" || state !== before) this.messages.tell(message);
  }

  private setState(state: State): void {
    if (state.roomId !== this.session.roomId) this.session.follow(state.roomId);
    this.store.set(state);
  }

  private end(why: Refused): void {
    if (this.state.closed) return;
    this.store.set({ ...this.state, online: false, closed: why });
    this.session.stop(why);
  }
}

function isSeated(place: Place | undefined): boolean {
  return place?.kind.case === "lobby" || place?.kind.case === "room";
}

function refused(code: RefusalCode, details: Record<string, string> = {}): Refused {
  return new Refused(create(RefusalSchema, { code, arguments: details }));
}
