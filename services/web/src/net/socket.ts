// The page's one WebSocket, which carries both unary calls and the Play stream.
//
// A phone that sleeps or changes network leaves a socket that looks open and is dead. So a silent
// socket is pinged, and one that does not answer is replaced without waiting for it to close.
import {
  create,
  type DescMessage,
  type DescMethodUnary,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { type PlayRequestSchema, type PlayResponse, PlayResponseSchema } from "#v1/gateway";
import { type Refusal, RefusalCode, RefusalSchema } from "#v1/refusal";
import { SocketRequestSchema, type SocketResponse_Reply, SocketResponseSchema } from "#v1/socket";

const IDLE_MS = 3000;
const CONNECT_TIMEOUT_MS = 8000;
const CALL_TIMEOUT_MS = 15000;
const MAX_BACKOFF_MS = 4000;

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

interface Call {
  frame: MessageInitShape<typeof SocketRequestSchema>;
  settle(outcome: SocketResponse_Reply["outcome"]): void;
}

export class Socket {
  private webSocket?: WebSocket;
  private streaming = false;
  private failures = 0;
  private timer = 0;
  private lastCallId = 0;
  private readonly calls = new Map<number, Call>();

  constructor(private readonly listener: SocketListener) {}

  start(): void {
    addEventListener("online", () => this.reconnect());
    addEventListener("offline", () => this.ping(IDLE_MS / 3));
    addEventListener("pageshow", (event) => event.persisted && this.reconnect());
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) return;
      if (this.webSocket?.readyState === WebSocket.OPEN) this.ping(IDLE_MS / 3);
      else this.reconnect();
    });
    this.reconnect();
  }

  reconnect(): void {
    this.disconnect();
    const webSocket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
    webSocket.binaryType = "arraybuffer";
    webSocket.onopen = () => {
      this.resetIdleTimer();
      for (const call of this.calls.values()) this.write(call.frame);
      this.listener.onOpen();
    };
    webSocket.onmessage = (message) => this.read(new Uint8Array(message.data));
    webSocket.onclose = () => this.retry();
    this.webSocket = webSocket;
    this.setTimer(CONNECT_TIMEOUT_MS, () => this.retry());
  }

  /** Closes the socket and reconnects, with exponential backoff and jitter. */
  retry(): void {
    this.disconnect();
    const backoff = Math.min(MAX_BACKOFF_MS, 250 * (2 ** this.failures++ - 1));
    this.setTimer(backoff * (0.5 + Math.random() / 2), () => this.reconnect());
  }

  /** Closes the socket until this tab is shown or tapped. */
  suspend(): void {
    this.disconnect();
    clearTimeout(this.timer);
    addEventListener("pointerdown", () => this.webSocket || this.reconnect(), { once: true });
  }

  /** Sends on the Play stream. While there is none, the request is dropped. */
  send(kind: Request): void {
    if (kind?.case === "hello") {
      this.streaming = this.webSocket?.readyState === WebSocket.OPEN;
      if (this.streaming) this.resetIdleTimer();
    }
    if (this.streaming) this.write({ kind: { case: "play", value: { kind } } });
  }

  /** A unary call, resent on each new socket until it is answered or times out. */
  call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
    token = "",
  ): Promise<MessageShape<O>> {
    const id = ++this.lastCallId;
    const value = {
      id,
      token,
      method: `/${method.parent.typeName}/${method.name}`,
      request: toBinary(method.input, create(method.input, input)),
    };
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => call.settle({ case: undefined }), CALL_TIMEOUT_MS);
      const call: Call = {
        frame: { kind: { case: "call", value } },
        settle: (outcome) => {
          clearTimeout(deadline);
          this.calls.delete(id);
          if (outcome.case === "response") return resolve(fromBinary(method.output, outcome.value));
          const unavailable = create(RefusalSchema, { code: RefusalCode.UNAVAILABLE });
          reject(new Refused(outcome.value ?? unavailable));
        },
      };
      this.calls.set(id, call);
      this.write(call.frame);
    });
  }

  private write(frame: Call["frame"]): void {
    if (this.webSocket?.readyState !== WebSocket.OPEN) return;
    this.webSocket.send(toBinary(SocketRequestSchema, create(SocketRequestSchema, frame)));
  }

  private read(bytes: Uint8Array): void {
    this.resetIdleTimer();
    const { kind } = fromBinary(SocketResponseSchema, bytes);
    if (kind.case === "reply") this.calls.get(kind.value.id)?.settle(kind.value.outcome);
    if (kind.case !== "play") return;
    const response = fromBinary(PlayResponseSchema, kind.value);
    if (response.kind.case === "welcome") this.failures = 0;
    this.listener.onMessage(response);
  }

  private resetIdleTimer(): void {
    this.setTimer(IDLE_MS, () => (document.hidden ? this.resetIdleTimer() : this.ping(IDLE_MS)));
  }

  private ping(timeoutMs: number): void {
    if (!this.streaming) return;
    this.send({ case: "ping", value: {} });
    this.setTimer(timeoutMs, () => this.reconnect());
  }

  /** There is one timer: setting it cancels the previous action. */
  private setTimer(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }

  private disconnect(): void {
    const webSocket = this.webSocket;
    if (!webSocket) return;
    this.webSocket = undefined;
    this.streaming = false;
    webSocket.onopen = webSocket.onmessage = webSocket.onclose = null;
    webSocket.close();
    this.listener.onClose();
  }
}
