// The unary calls that await a reply. Every call of the API may safely be sent again.
import { create } from "@bufbuild/protobuf";
import { type Refusal, RefusalCode, RefusalSchema } from "#v1/refusal";
import type { SocketResponse_Reply } from "#v1/socket";
import { backoffMs, retryAfterMs } from "./backoff";

const TIMEOUT_MS = 15000;
/** A call that would have to wait beyond this fails instead, so that the player is told why. */
const MAX_DELAY_MS = 6000;

export interface CallFrame {
  id: number;
  method: string;
  request: Uint8Array;
  token: string;
}

interface Call {
  frame: CallFrame;
  startedAt: number;
  refusals: number;
  timer?: number;
  settle(outcome: Uint8Array | Refusal): void;
}

export class Calls {
  private lastId = 0;
  private readonly pending = new Map<number, Call>();
  /** By method: the last refusal that asked for a wait, and when that ends. */
  private readonly waits = new Map<string, { refusal: Refusal; until: number }>();

  /** `write` drops the frame while there is no socket. */
  constructor(private readonly write: (frame: CallFrame) => void) {}

  /** The serialized response, or a refusal. */
  start(frame: Omit<CallFrame, "id">): Promise<Uint8Array | Refusal> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      const deadline = setTimeout(() => call.settle(unavailable()), TIMEOUT_MS);
      const call: Call = {
        frame: { id, ...frame },
        startedAt: performance.now(),
        refusals: 0,
        settle: (outcome) => {
          clearTimeout(deadline);
          clearTimeout(call.timer);
          this.pending.delete(id);
          resolve(outcome);
        },
      };
      this.pending.set(id, call);
      this.send(call);
    });
  }

  /** For a new socket. */
  resend(): void {
    for (const call of this.pending.values()) this.send(call);
  }

  onReply({ id, outcome }: SocketResponse_Reply): void {
    const call = this.pending.get(id);
    if (!call) return;
    const askedMs = outcome.case === "refusal" ? retryAfterMs(outcome.value) : 0;
    if (outcome.case === "refusal" && askedMs) {
      const until = performance.now() + Math.max(askedMs, backoffMs(call.refusals++));
      this.waits.set(call.frame.method, { refusal: outcome.value, until });
      this.send(call);
    } else call.settle(outcome.value ?? unavailable());
  }

  private send(call: Call): void {
    clearTimeout(call.timer);
    const wait = this.waits.get(call.frame.method);
    const now = performance.now();
    if (!wait || wait.until <= now) this.write(call.frame);
    else if (wait.until > call.startedAt + MAX_DELAY_MS) call.settle(wait.refusal);
    else call.timer = setTimeout(() => this.send(call), wait.until - now);
  }
}

export function unavailable(): Refusal {
  return create(RefusalSchema, { code: RefusalCode.UNAVAILABLE });
}
