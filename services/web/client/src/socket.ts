// One WebSocket at a time, which carries both unary calls and the Play stream.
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
import { backoffMs } from "./backoff.js";
import { watchBrowser } from "./browser.js";
import { Calls } from "./calls.js";
import {
  type PlayRequestSchema,
  type PlayResponse,
  PlayResponseSchema,
} from "./gen/roundtrip/v1/gateway_pb.js";
import { RefusalCode } from "./gen/roundtrip/v1/refusal_pb.js";
import {
  SocketRequestSchema,
  type SocketResponse_Reply,
  SocketResponseSchema,
} from "./gen/roundtrip/v1/socket_pb.js";
import { defaults, platform, type WebSocketClass, type WebSocketLike } from "./platform.js";
import { checkSize, Refused } from "./refused.js";

const OPEN = 1;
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
type Frame = MessageInitShape<typeof SocketRequestSchema>["kind"];
type Parsed = { reply?: SocketResponse_Reply; response?: PlayResponse };

export interface SocketOptions {
  /** A class to use in place of the platform's, such as one that trusts your own certificates. */
  WebSocket?: WebSocketClass;
  /** How long a call is repeated while the service is unavailable. */
  patienceMs?: number;
}

interface SocketListener {
  onOpen(): void;
  onMessage(response: PlayResponse): void;
  onClose(): void;
  /** From when a reply is late, by `performance.now()`; unset again once any message comes. */
  onSilence(silentAt: number | undefined): void;
}

export class Socket {
  /** Why the last socket failed, until a gateway is heard. */
  failure?: string;
  /** Closed until the tab is shown or tapped. */
  isSuspended = false;
  private readonly urls: string[];
  private urlIndex = 0;
  private webSocket?: WebSocketLike;
  /** Set from `start` until `stop`. */
  private stopWatching?: () => void;
  private stoppedBy?: Refused;
  private isSilent = false;
  private streaming = false;
  private failures = 0;
  private timeoutMs = MIN_TIMEOUT_MS;
  private timer = 0;
  // Times are by `performance.now()`.
  private notBefore = 0;
  private heardAt = 0;
  private pingedAt?: number;
  private welcomedAt?: number;
  private readonly calls: Calls;

  /** It stays with one of `gateways` until that fails, and then moves to the next. */
  constructor(
    gateways: string | readonly string[],
    private readonly listener: SocketListener,
    private readonly options: SocketOptions,
  ) {
    this.urls = [gateways].flat().map(socketUrl);
    if (!this.urls.length) throw new TypeError("A client needs the address of a gateway.");
    this.calls = new Calls((value) => this.write({ case: "call", value }), options.patienceMs);
  }

  start(): void {
    if (this.stopWatching || this.stoppedBy) return;
    this.stopWatching = watchBrowser(this);
    this.reconnect();
  }

  /** For good. Calls fail with `why`. */
  stop(why: Refused): void {
    this.stoppedBy = why;
    this.stopWatching?.();
    this.stopWatching = undefined;
    clearTimeout(this.timer);
    this.calls.failAll(why.refusal);
    this.disconnect();
  }

  /** After a sleep: makes sure that the socket lives, or opens one without waiting. */
  wake(): void {
    if (!this.isOpen) this.reconnect();
    else if (this.timeoutMs > MIN_TIMEOUT_MS) this.ping(this.timeoutMs);
    else this.ping(performance.now() - this.heardAt > IDLE_MS ? LATE_MS : IDLE_MS);
  }

  /** Replaces the socket unless it answers promptly. */
  probe(): void {
    this.ping(LATE_MS);
  }

  /** Replaces the socket at once, unless the gateway has asked for a wait. */
  reconnect(): void {
    this.isSuspended = false;
    this.disconnect();
    if (!this.stopWatching) return;
    const waitMs = this.notBefore - performance.now();
    if (waitMs > 0) this.setTimer(waitMs, () => this.reconnect());
    else this.connect();
  }

  /** Closes the socket and reconnects after a backoff, or after `askedMs` if that is longer. */
  retry(askedMs = 0): void {
    this.disconnect();
    if (!this.stopWatching) return;
    this.urlIndex = (this.urlIndex + 1) % this.urls.length;
    this.notBefore = performance.now() + askedMs;
    this.setTimer(backoffMs(this.failures++), () => this.reconnect());
  }

  suspend(): void {
    this.disconnect();
    clearTimeout(this.timer);
    this.isSuspended = true;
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
    if (this.stoppedBy) throw this.stoppedBy;
    const request = toBinary(method.input, create(method.input, input));
    const frame = { token, method: `/${method.parent.typeName}/${method.name}`, request };
    checkSize(serialize({ case: "call", value: { ...frame, id: 2 ** 31 } }));
    const outcome = await this.calls.start(frame);
    if (outcome instanceof Uint8Array) return fromBinary(method.output, outcome);
    const cause = outcome.code === RefusalCode.UNAVAILABLE ? this.failure : undefined;
    throw this.stoppedBy ?? new Refused(outcome, cause);
  }

  private get isOpen(): boolean {
    return this.webSocket?.readyState === OPEN;
  }

  private connect(): void {
    const WebSocket = this.options.WebSocket ?? defaults.WebSocket ?? platform.WebSocket;
    if (!WebSocket) throw new TypeError("There is no WebSocket here: pass one in the options.");
    const url = this.urls[this.urlIndex] ?? "";
    const webSocket = new WebSocket(url);
    const on: WebSocketLike["addEventListener"] = (type, listener) =>
      webSocket.addEventListener(type, (event) => webSocket === this.webSocket && listener(event));
    const fail = (why = "the connection was closed") => {
      this.failure = `${url}: ${why}`;
      this.retry();
    };
    webSocket.binaryType = "arraybuffer";
    on("open", () => {
      this.resetIdleTimer();
      this.calls.resend();
      this.listener.onOpen();
    });
    on("message", ({ data }) => {
      const message = parse(data as ArrayBuffer);
      if (message) this.read(message);
      else fail("it does not speak Roundtrip's protocol");
    });
    on("error", ({ message }) => fail(message || undefined));
    on("close", () => fail());
    this.webSocket = webSocket;
    this.expectReply(IDLE_MS + this.timeoutMs);
  }

  private write(kind: Frame): void {
    if (this.isOpen) this.webSocket?.send(serialize(kind));
  }

  private read({ reply, response }: Parsed): void {
    this.heardAt = performance.now();
    this.failure = undefined;
    this.resetIdleTimer();
    this.setSilent(false);
    if (reply) this.calls.onReply(reply);
    if (!response) return;
    if (response.kind.case === "welcome") this.welcomedAt ??= this.heardAt;
    if (response.kind.case === "pong" && this.pingedAt !== undefined) {
      this.setTimeoutMs(3 * (this.heardAt - this.pingedAt));
      this.pingedAt = undefined;
    }
    this.listener.onMessage(response);
  }

  private resetIdleTimer(): void {
    this.setTimer(IDLE_MS, () =>
      platform.document?.hidden ? this.resetIdleTimer() : this.ping(this.timeoutMs),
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
      this.failure = `${this.urls[this.urlIndex]}: it went silent`;
      this.retry();
    };
    const wait = (ms: number, action: () => void) =>
      this.setTimer(ms, () => this.setTimer(QUEUED_MESSAGES_MS, action));
    wait(LATE_MS, () => {
      wait(withinMs - LATE_MS, giveUp);
      this.setSilent(true);
    });
  }

  private setSilent(isSilent: boolean): void {
    if (isSilent === this.isSilent) return;
    this.isSilent = isSilent;
    this.listener.onSilence(isSilent ? performance.now() : undefined);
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
    if (webSocket.terminate) webSocket.terminate();
    else webSocket.close();
    this.listener.onClose();
  }
}

export function serialize(kind: Frame): Uint8Array {
  return toBinary(SocketRequestSchema, create(SocketRequestSchema, { kind }));
}

function parse(data: ArrayBuffer): Parsed | undefined {
  try {
    const { kind } = fromBinary(SocketResponseSchema, new Uint8Array(data));
    if (kind.case === "play") return { response: fromBinary(PlayResponseSchema, kind.value) };
    return { reply: kind.value };
  } catch {
    return undefined;
  }
}

/** React Native's `URL` is incomplete, so it is not used. */
function socketUrl(address: string): string {
  const [, secure, rest] =
    /^(?:http|ws)(s?):\/\/([^\s/?#][^\s?#]*)$/i.exec(`${address}`.trim()) ?? [];
  if (!rest) {
    throw new TypeError(`"${address}" is not the page's address, such as http://127.0.0.1:8080.`);
  }
  return `${secure ? "wss" : "ws"}://${rest.replace(/(\/socket)?\/*$/, "")}/socket`;
}
