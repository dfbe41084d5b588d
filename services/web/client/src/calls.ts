// The unary calls that await a reply. Every call of the API may safely be sent again.
import { backoffMs, retryAfterMs } from "./backoff.js";
import { type Refusal, RefusalCode } from "./gen/roundtrip/v1/refusal_pb.js";
import type { SocketResponse_Reply } from "./gen/roundtrip/v1/socket_pb.js";
import { unavailable } from "./refused.js";

const TIMEOUT_MS = 15000;
/** A call that would have to wait beyond this fails instead, so that the player is told why. */
const MAX_DELAY_MS = 6000;
/** A gateway closes a socket at 32, and counts those that have timed out here. */
const MAX_IN_FLIGHT = 16;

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
  state: "queued" | "sent" | "waiting";
  timer?: number;
  settle(outcome: Uint8Array | Refusal): void;
}

export class Calls {
  private lastId = 0;
  private readonly pending = new Map<number, Call>();
  /** By method: the last refusal that asked for a wait, and when that ends. */
  private readonly waits = new Map<string, { refusal: Refusal; until: number }>();

  /**
   * `write` drops the frame while there is no socket. With `patienceMs`, a call is repeated for
   * that long while the service is unavailable. Without, that refusal is its outcome.
   */
  constructor(
    private readonly write: (frame: CallFrame) => void,
    private readonly patienceMs = 0,
  ) {}

  /** The serialized response, or a refusal. */
  start(frame: Omit<CallFrame, "id">): Promise<Uint8Array | Refusal> {
    const id = ++this.lastId;
    return new Promise((resolve) => {
      const deadline = setTimeout(() => {
        call.settle(unavailable());
        this.flush();
      }, this.patienceMs || TIMEOUT_MS);
      const call: Call = {
        frame: { id, ...frame },
        startedAt: performance.now(),
        refusals: 0,
        state: "queued",
        settle: (outcome) => {
          clearTimeout(deadline);
          clearTimeout(call.timer);
          this.pending.delete(id);
          resolve(outcome);
        },
      };
      this.pending.set(id, call);
      this.flush();
    });
  }

  /** For a new socket. */
  resend(): void {
    for (const call of this.pending.values()) call.state = "queued";
    this.flush();
  }

  failAll(refusal: Refusal): void {
    for (const call of this.pending.values()) call.settle(refusal);
  }

  onReply({ id, outcome }: SocketResponse_Reply): void {
    const call = this.pending.get(id);
    if (!call) return;
    const refusal = outcome.case === "refusal" ? outcome.value : undefined;
    if (refusal && (refusal.retryAfterMs || this.isPatientWith(refusal))) {
      const until = performance.now() + Math.max(retryAfterMs(refusal), backoffMs(call.refusals++));
      this.waits.set(call.frame.method, { refusal, until });
      call.state = "queued";
    } else call.settle(outcome.value ?? unavailable());
    this.flush();
  }

  private isPatientWith({ code }: Refusal): boolean {
    return this.patienceMs > 0 && code === RefusalCode.UNAVAILABLE;
  }

  private flush(): void {
    const calls = [...this.pending.values()];
    let inFlight = calls.filter(({ state }) => state === "sent").length;
    for (const call of calls) {
      if (call.state === "queued" && inFlight < MAX_IN_FLIGHT && this.send(call)) inFlight++;
    }
  }

  /** False if its method has to wait. */
  private send(call: Call): boolean {
    clearTimeout(call.timer);
    const wait = this.waits.get(call.frame.method);
    const now = performance.now();
    if (!wait || wait.until <= now) {
      call.state = "sent";
      this.write(call.frame);
      return true;
    }
    const maxDelayMs = this.isPatientWith(wait.refusal) ? this.patienceMs : MAX_DELAY_MS;
    call.state = "waiting";
    if (wait.until > call.startedAt + maxDelayMs) call.settle(wait.refusal);
    else {
      call.timer = setTimeout(() => {
        call.state = "queued";
        this.flush();
      }, wait.until - now);
    }
    return false;
  }
}
