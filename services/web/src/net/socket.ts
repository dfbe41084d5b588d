// The page's one WebSocket, which carries both unary calls and the Play stream.
//
// A phone that sleeps or changes network leaves a socket that looks open and is dead. So a silent
// socket is pinged, and one that stays silent is replaced without waiting for it to close. Any
// message shows that it lives, and a gateway that has been slow is given longer.
import {
  create,
  type DescMessage,
  type DescMethodUnary,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { type PlayRequestSchema, type PlayResponse, PlayResponseSchema } from "#v1/gateway";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { SocketRequestSchema, SocketResponseSchema } from "#v1/socket";
import { backoffMs } from "./backoff";
import { Calls } from "./calls";

const IDLE_MS = 3000;
/** A reply is late after this long, and given up on if the device has slept or lost its network. */
const LATE_MS = 1500;
const MIN_TIMEOUT_MS = 5000;
const MAX_TIMEOUT_MS = 15000;
/** After a busy moment a timer can run before messages that came earlier. */
const QUEUED_MESSAGES_MS = 100;
/** A stream that lasted this long ends a run of failures. */
const STABLE_MS = 5000;

export type Request = MessageInitShape<typeof PlayRequestSchema>["kind"];

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(RefusalCode[refusal.code]);
  }
}

export function isRefused(error: unknown, ...codes: RefusalCode[]): boolean {
  return error instanceof Refused && codes.includes(error.refusal.code);
}

interface SocketListener {
  onOpen(): void;
  onMessage(response: PlayResponse): void;
  onClose(): void;
}

export class Socket {
  /** Set from when a reply is late until any message comes, by `performance.now()`. */
  readonly silentAt = signal<number | undefined>(undefined);
  private webSocket?: WebSocket;
  private streaming = false;
  private failures = 0;
  private timeoutMs = MIN_TIMEOUT_MS;
  private timer = 0;
  // Times are by `performance.now()`.
  private notBefore = 0;
  private heardAt = 0;
  private pingedAt?: number;
  private welcomedAt?: number;
  private readonly calls = new Calls((value) => this.write({ case: "call", value }));

  constructor(private readonly listener: SocketListener) {}

  start(): void {
    addEventListener("online", () => this.reconnect());
    addEventListener("offline", () => this.ping(LATE_MS));
    addEventListener("pageshow", (event) => event.persisted && this.reconnect());
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) return;
      if (!this.isOpen) this.reconnect();
      else if (this.timeoutMs > MIN_TIMEOUT_MS) this.ping(this.timeoutMs);
      else this.ping(performance.now() - this.heardAt > IDLE_MS ? LATE_MS : IDLE_MS);
    });
    this.reconnect();
  }

  /** Replaces the socket at once, unless the gateway has asked for a wait. */
  reconnect(): void {
    this.disconnect();
    const waitMs = this.notBefore - performance.now();
    if (waitMs > 0) this.setTimer(waitMs, () => this.reconnect());
    else this.connect();
  }

  /** Closes the socket and reconnects after a backoff, or after `askedMs` if that is longer. */
  retry(askedMs = 0): void {
    this.disconnect();
    this.notBefore = performance.now() + askedMs;
    this.setTimer(backoffMs(this.failures++), () => this.reconnect());
  }

  /** Closes the socket until this tab is shown or tapped. */
  suspend(): void {
    this.disconnect();
    clearTimeout(this.timer);
    addEventListener("pointerdown", () => this.webSocket || this.reconnect(), { once: true });
  }

  /** Sends on the Play stream. While there is none, the request is dropped. */
  send(kind: Request): void {
    if (kind?.case === "hello") this.streaming = this.isOpen;
    if (this.streaming) this.write({ case: "play", value: { kind } });
  }

  /** A unary call, resent on each new socket until it is answered or times out. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
    token = "",
  ): Promise<MessageShape<O>> {
    const outcome = await this.calls.start({
      token,
      method: `/${method.parent.typeName}/${method.name}`,
      request: toBinary(method.input, create(method.input, input)),
    });
    if (outcome instanceof Uint8Array) return fromBinary(method.output, outcome);
    throw new Refused(outcome);
  }

  private get isOpen(): boolean {
    return this.webSocket?.readyState === WebSocket.OPEN;
  }

  private connect(): void {
    const webSocket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
    webSocket.binaryType = "arraybuffer";
    webSocket.onopen = () => {
      this.resetIdleTimer();
      this.calls.resend();
      this.listener.onOpen();
    };
    webSocket.onmessage = (message) => this.read(new Uint8Array(message.data));
    webSocket.onclose = () => this.retry();
    this.webSocket = webSocket;
    this.expectReply(IDLE_MS + this.timeoutMs);
  }

  private write(kind: MessageInitShape<typeof SocketRequestSchema>["kind"]): void {
    if (!this.isOpen) return;
    this.webSocket?.send(toBinary(SocketRequestSchema, create(SocketRequestSchema, { kind })));
  }

  private read(bytes: Uint8Array): void {
    this.heardAt = performance.now();
    this.silentAt.value = undefined;
    this.resetIdleTimer();
    const { kind } = fromBinary(SocketResponseSchema, bytes);
    if (kind.case === "reply") this.calls.onReply(kind.value);
    if (kind.case !== "play") return;
    const response = fromBinary(PlayResponseSchema, kind.value);
    if (response.kind.case === "welcome") this.welcomedAt ??= this.heardAt;
    if (response.kind.case === "pong" && this.pingedAt !== undefined) {
      this.setTimeoutMs(3 * (this.heardAt - this.pingedAt));
      this.pingedAt = undefined;
    }
    this.listener.onMessage(response);
  }

  private resetIdleTimer(): void {
    this.setTimer(IDLE_MS, () =>
      document.hidden ? this.resetIdleTimer() : this.ping(this.timeoutMs),
    );
  }

  private ping(timeoutMs: number): void {
    if (!this.isOpen) return;
    this.pingedAt ??= performance.now();
    this.write({ case: "play", value: { kind: { case: "ping", value: {} } } });
    this.expectReply(timeoutMs);
  }

  private expectReply(withinMs: number): void {
    const giveUp = () => {
      this.setTimeoutMs(2 * this.timeoutMs);
      this.retry();
    };
    const wait = (ms: number, action: () => void) =>
      this.setTimer(ms, () => this.setTimer(QUEUED_MESSAGES_MS, action));
    wait(LATE_MS, () => {
      this.silentAt.value ??= performance.now();
      wait(withinMs - LATE_MS, giveUp);
    });
  }

  private setTimeoutMs(ms: number): void {
    this.timeoutMs = Math.min(MAX_TIMEOUT_MS, Math.max(MIN_TIMEOUT_MS, ms));
  }

  /** There is one timer: setting it cancels the previous action. */
  private setTimer(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }

  private disconnect(): void {
    const webSocket = this.webSocket;
    if (!webSocket) return;
    if (performance.now() - (this.welcomedAt ?? Infinity) > STABLE_MS) this.failures = 0;
    this.webSocket = this.pingedAt = this.welcomedAt = undefined;
    this.streaming = false;
    webSocket.onopen = webSocket.onmessage = webSocket.onclose = null;
    webSocket.close();
    this.listener.onClose();
  }
}
