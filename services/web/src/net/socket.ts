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

const QUIET_MS = 3000;
const OPENING_MS = 8000;
const CALL_MS = 15000;
const LONGEST_PAUSE_MS = 4000;

export type Request = MessageInitShape<typeof PlayRequestSchema>["kind"];

export class Refused extends Error {
  constructor(readonly refusal: Refusal) {
    super(RefusalCode[refusal.code]);
  }
}

export function isRefused(error: unknown, ...codes: RefusalCode[]): boolean {
  return error instanceof Refused && codes.includes(error.refusal.code);
}

interface Listener {
  opened(): void;
  heard(response: PlayResponse): void;
  lost(): void;
}

interface Call {
  frame: MessageInitShape<typeof SocketRequestSchema>;
  settle(outcome: SocketResponse_Reply["outcome"]): void;
}

export class Socket {
  private wire?: WebSocket;
  private streaming = false;
  private failures = 0;
  private timer = 0;
  private lastCall = 0;
  private readonly calls = new Map<number, Call>();

  constructor(private readonly listener: Listener) {}

  start(): void {
    addEventListener("online", () => this.reconnect());
    addEventListener("offline", () => this.probe(QUIET_MS / 3));
    addEventListener("pageshow", (event) => event.persisted && this.reconnect());
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) return;
      if (this.wire?.readyState === WebSocket.OPEN) this.probe(QUIET_MS / 3);
      else this.reconnect();
    });
    this.reconnect();
  }

  reconnect(): void {
    this.drop();
    const wire = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
    wire.binaryType = "arraybuffer";
    wire.onopen = () => {
      this.awaitSilence();
      for (const call of this.calls.values()) this.write(call.frame);
      this.listener.opened();
    };
    wire.onmessage = (message) => this.read(new Uint8Array(message.data));
    wire.onclose = () => this.retry();
    this.wire = wire;
    this.after(OPENING_MS, () => this.retry());
  }

  /** Gives the socket up and opens another, after a pause that grows while that keeps failing. */
  retry(): void {
    this.drop();
    const pause = Math.min(LONGEST_PAUSE_MS, 250 * (2 ** this.failures++ - 1));
    this.after(pause * (0.5 + Math.random() / 2), () => this.reconnect());
  }

  /** Gives the socket up until this tab is shown or tapped. */
  rest(): void {
    this.drop();
    clearTimeout(this.timer);
    addEventListener("pointerdown", () => this.wire || this.reconnect(), { once: true });
  }

  /** Sends on the Play stream. While there is none, the request is dropped. */
  send(kind: Request): void {
    if (kind?.case === "hello") {
      this.streaming = this.wire?.readyState === WebSocket.OPEN;
      if (this.streaming) this.awaitSilence();
    }
    if (this.streaming) this.write({ kind: { case: "play", value: { kind } } });
  }

  /** A unary call, which is repeated on each new socket until it is answered or too late. */
  call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
    token = "",
  ): Promise<MessageShape<O>> {
    const id = ++this.lastCall;
    const value = {
      id,
      token,
      method: `/${method.parent.typeName}/${method.name}`,
      request: toBinary(method.input, create(method.input, input)),
    };
    return new Promise((resolve, reject) => {
      const deadline = setTimeout(() => call.settle({ case: undefined }), CALL_MS);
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
    if (this.wire?.readyState !== WebSocket.OPEN) return;
    this.wire.send(toBinary(SocketRequestSchema, create(SocketRequestSchema, frame)));
  }

  private read(bytes: Uint8Array): void {
    this.awaitSilence();
    const { kind } = fromBinary(SocketResponseSchema, bytes);
    if (kind.case === "reply") this.calls.get(kind.value.id)?.settle(kind.value.outcome);
    if (kind.case !== "play") return;
    const response = fromBinary(PlayResponseSchema, kind.value);
    if (response.kind.case === "welcome") this.failures = 0;
    this.listener.heard(response);
  }

  private awaitSilence(): void {
    this.after(QUIET_MS, () => (document.hidden ? this.awaitSilence() : this.probe(QUIET_MS)));
  }

  private probe(patienceMs: number): void {
    if (!this.streaming) return;
    this.send({ case: "ping", value: {} });
    this.after(patienceMs, () => this.reconnect());
  }

  /** There is one timer: each thing that is awaited replaces the one before. */
  private after(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }

  private drop(): void {
    const wire = this.wire;
    if (!wire) return;
    this.wire = undefined;
    this.streaming = false;
    wire.onopen = wire.onmessage = wire.onclose = null;
    wire.close();
    this.listener.lost();
  }
}
