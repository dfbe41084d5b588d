// One player's connection: keeps a Play stream open and its token fresh, and makes signed calls.
//
// It never gives up, and keeps its socket while signing in is refused, for the calls that need no
// token. It says why in `status`, and its owner decides whether to stop.
import type {
  DescMessage,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { Account } from "./account.js";
import { backoffMs, retryAfterMs } from "./backoff.js";
import type { PlayResponse, PlayResponse_Welcome } from "./gen/roundtrip/v1/gateway_pb.js";
import { type Refusal, RefusalCode } from "./gen/roundtrip/v1/refusal_pb.js";
import { Outbox } from "./outbox.js";
import { isInvalidToken, isRevoked, otherPlayer, Refused, unavailable } from "./refused.js";
import { type Request, Socket, type SocketOptions } from "./socket.js";

const DAY_S = 86400;
/** A ban may be lifted early. */
const BAN_CHECK_MS = 60000;

export type StreamMessage = PlayResponse["kind"];

export interface Credentials {
  readonly token: string;
  /** Gets a first token, or a newer one. It fails with `Refused`. */
  renew(): Promise<void>;
}

export interface Status {
  /** A stream is open, and has been welcomed. */
  readonly online: boolean;
  /** The latest: who the player is, and how fast time passes. */
  readonly welcome?: PlayResponse_Welcome;
  /** Why the service refused the session. Cleared by the next `welcome`. */
  readonly refusal?: Refusal;
  /** Set from when a reply is late until any message comes, by `performance.now()`. */
  readonly silentAt?: number;
}

export interface SessionOptions extends SocketOptions {
  credentials(): Credentials;
  onStatus(status: Status): void;
  /** Each new stream begins with `welcome`. */
  onMessage(message: StreamMessage): void;
  /** Before a welcome to another player than the last. The outbox has failed with `why`. */
  onOtherPlayer(why: Refused): void;
}

export class Session {
  status: Status = { online: false };
  /** The room that is followed. */
  roomId = "";
  readonly outbox = new Outbox((request) => this.send(request));
  private readonly socket: Socket;
  private helloRoomId = "";
  /** Nothing has come of the last `follow` yet. */
  private awaitsRoom = false;
  /** A token is `new` until a gateway has recognised it in a Hello. */
  private tokenState: "missing" | "new" | "accepted" = "missing";
  private renewing?: Promise<void>;
  private renewalFailures = 0;
  private renewalError?: Refused;
  private renewalTimer = 0;
  private retryTimer = 0;
  /** When a banned account next says hello, by `Date.now()`. Until then its socket is for calls. */
  private banCheckAt = 0;
  /** Counts the sockets that have closed, so that work for an earlier one can tell. */
  private generation = 0;

  constructor(
    gateways: string | readonly string[],
    private readonly options: SessionOptions,
  ) {
    const listener = {
      onOpen: () => void this.greet(),
      onMessage: ({ kind }: PlayResponse) => this.onMessage(kind),
      onClose: () => this.onClose(),
      onSilence: (silentAt?: number) => this.setStatus({ silentAt }),
    };
    this.socket = new Socket(gateways, listener, options);
  }

  /** The best explanation of why it is not online. */
  get failure(): Refused {
    const { refusal } = this.status;
    if (refusal) return new Refused(refusal);
    return this.renewalError ?? new Refused(unavailable(), this.socket.failure);
  }

  start(): void {
    this.socket.start();
  }

  /** Whatever is under way fails with `why`. */
  stop(why: Refused): void {
    this.outbox.failAll(why);
    this.socket.stop(why);
  }

  /** After a sleep: makes sure that the connection lives, or opens one without waiting. */
  wake(): void {
    this.socket.wake();
  }

  /** Opens a new stream, for when the credentials have become another player's. */
  reconnect(): void {
    this.socket.reconnect();
  }

  /** An empty id follows none. Following the same room again brings a snapshot. */
  follow(roomId: string): void {
    this.roomId = roomId;
    this.awaitsRoom = true;
    this.send({ case: "follow", value: { roomId } });
  }

  /** A signed call. If its token is refused, it is repeated once with a new one. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ): Promise<MessageShape<O>> {
    await this.signIn();
    const credentials = this.options.credentials();
    const { token } = credentials;
    try {
      return await this.callWith(token, method, input);
    } catch (error) {
      if (!(error instanceof Refused && isInvalidToken(error.refusal))) throw error;
      if (credentials.token === token) await this.renew();
      return this.callWith(credentials.token, method, input);
    }
  }

  /** A call with just this token, which may be empty. */
  callWith<I extends DescMessage, O extends DescMessage>(
    token: string,
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ): Promise<MessageShape<O>> {
    return this.socket.call(method, input, token);
  }

  /** Waits until there is a token that has not been refused. */
  async signIn(): Promise<void> {
    if (this.tokenState === "missing") await this.renew();
  }

  /** Takes the credentials' present token, which their owner has replaced. */
  useToken(): void {
    this.tokenState = "new";
    if (this.status.online) this.sendHello();
    else if (this.banCheckAt) this.greetIn(0);
  }

  /** Renews the token in the background. If that fails for good, the stream ends with its token. */
  renewToken(): void {
    clearTimeout(this.renewalTimer);
    this.renew().catch((error) => {
      if (!(error instanceof Refused)) throw error;
      const { refusal } = error;
      const mayPass = refusal.code === RefusalCode.UNAVAILABLE || refusal.retryAfterMs;
      if (mayPass && this.status.online) this.renewIn(this.renewalBackoffMs(refusal));
    });
  }

  private renew(): Promise<void> {
    this.renewing ??= this.options
      .credentials()
      .renew()
      .then(
        () => {
          this.renewing = this.renewalError = undefined;
          this.renewalFailures = 0;
          this.useToken();
        },
        (error) => {
          this.renewing = undefined;
          this.renewalError = error;
          throw error;
        },
      );
    return this.renewing;
  }

  private renewIn(ms: number): void {
    clearTimeout(this.renewalTimer);
    this.renewalTimer = setTimeout(() => this.renewToken(), ms);
  }

  private renewalBackoffMs(refusal: Refusal): number {
    return Math.max(retryAfterMs(refusal), backoffMs(this.renewalFailures++));
  }

  private async greet(): Promise<void> {
    const { generation } = this;
    if (this.banCheckAt) return this.greetIn(Math.min(BAN_CHECK_MS, this.banCheckAt - Date.now()));
    try {
      await this.signIn();
      if (generation !== this.generation) return;
      this.helloRoomId = this.roomId;
      this.sendHello();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (generation !== this.generation) return;
      const { refusal } = error;
      if (refusal.code !== RefusalCode.GUESTS_OFF && !isRevoked(refusal)) {
        this.retryIn(this.renewalBackoffMs(refusal), () => this.greet());
      }
      this.report(refusal);
    }
  }

  private greetIn(ms: number): void {
    this.retryIn(ms, () => {
      this.banCheckAt = 0;
      void this.greet();
    });
  }

  private sendHello(): void {
    const { token } = this.options.credentials();
    this.socket.send({ case: "hello", value: { token, roomId: this.roomId } });
  }

  /** False while offline, when the request is dropped. */
  private send(request: Request): boolean {
    if (this.status.online) this.socket.send(request);
    return this.status.online;
  }

  private onMessage(kind: StreamMessage): void {
    if (kind.case === "welcome") {
      const { generation } = this;
      this.checkPlayer(kind.value);
      if (generation !== this.generation) return;
      this.onWelcome(kind.value);
    }
    if (kind.case === "goodbye") this.onGoodbye(kind.value);
    if (kind.case === "update" && kind.value.roomId === this.roomId) this.awaitsRoom = false;
    if (kind.case === "refusal" && this.awaitsRoom) this.followAgain(kind.value);
    if (kind.case === "unfollowed" && kind.value.refusal) this.followAgain(kind.value.refusal);
    this.outbox.onMessage(kind);
    this.options.onMessage(kind);
  }

  private checkPlayer({ player }: PlayResponse_Welcome): void {
    const last = this.status.welcome;
    if (!last || last.player?.id === player?.id) return;
    const why = otherPlayer();
    this.outbox.failAll(why);
    this.options.onOtherPlayer(why);
  }

  private onWelcome(welcome: PlayResponse_Welcome): void {
    this.tokenState = "accepted";
    this.renewIn(Math.max(1, Math.min(DAY_S, welcome.tokenValidSeconds / 2)) * 1000);
    if (!this.status.online && this.roomId !== this.helloRoomId) {
      this.socket.send({ case: "follow", value: { roomId: this.roomId } });
    }
    this.setStatus({ online: true, welcome, refusal: undefined });
  }

  private onGoodbye(refusal: Refusal): void {
    // A token that has served may simply have run out. One that never opened a stream is wrong.
    const mayBeStale = this.status.online || this.tokenState === "accepted";
    if (isInvalidToken(refusal)) this.tokenState = "missing";
    if (refusal.code === RefusalCode.BANNED) this.onBan(refusal);
    if (!(isInvalidToken(refusal) && mayBeStale)) this.report(refusal);
    // It was evicted by newer streams, and reconnecting would only evict another.
    if (refusal.arguments.limit === "max_connections_per_player") this.socket.suspend();
    else this.socket.retry(retryAfterMs(refusal));
  }

  /** The next socket says no hello for now, and so stays open for the calls that still work. */
  private onBan({ arguments: { until } }: Refusal): void {
    if (this.options.credentials() instanceof Account) {
      const leftMs = Number(until) * 1000 - Date.now();
      this.banCheckAt = Date.now() + (leftMs > 0 ? Math.min(leftMs, BAN_CHECK_MS) : BAN_CHECK_MS);
      this.tokenState = "accepted";
    } else {
      // Signing in again finds a guest's ban.
      this.tokenState = "missing";
    }
  }

  private onClose(): void {
    this.generation++;
    clearTimeout(this.retryTimer);
    clearTimeout(this.renewalTimer);
    this.outbox.onClose();
    if (this.status.online) this.setStatus({ online: false });
  }

  private followAgain(refusal: Refusal): void {
    const waitMs = retryAfterMs(refusal);
    if (waitMs) this.retryIn(waitMs, () => this.follow(this.roomId));
  }

  private retryIn(ms: number, action: () => void): void {
    clearTimeout(this.retryTimer);
    this.retryTimer = setTimeout(action, ms);
  }

  private report(refusal: Refusal): void {
    if (refusal.code !== RefusalCode.UNAVAILABLE) this.setStatus({ refusal });
  }

  private setStatus(change: Partial<Status>): void {
    this.status = { ...this.status, ...change };
    this.options.onStatus(this.status);
  }
}
