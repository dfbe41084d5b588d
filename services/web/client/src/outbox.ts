// The commands and lines of chat that have had no answer.
//
// One that was sent on a stream that broke may or may not have been applied. So it is sent again
// on the next stream with the same id, and acts once. It is never in flight twice on one stream.
import { retryAfterMs } from "./backoff.js";
import type { ChatLine, PlayResponse, Say } from "./gen/roundtrip/v1/gateway_pb.js";
import type { Answer, Command } from "./gen/roundtrip/v1/table_pb.js";
import { checkSize, isOverCommandLimit, Refused } from "./refused.js";
import { serialize } from "./socket.js";

type Request = { case: "command"; value: Command } | { case: "say"; value: Say };

interface Entry {
  request: Request;
  isSent: boolean;
  /** It was sent on a stream that broke. */
  mayHaveActed?: boolean;
  resendTimer?: number;
  resolve(answer: Answer | ChatLine): void;
  reject(error: Refused): void;
}

export class Outbox {
  private readonly entries = new Map<string, Entry>();
  private playerId = "";
  /** A new stream accepts chat only once it has looked for the player's lobby or room. */
  private acceptsChat = false;

  /** `send` is false while there is no stream. */
  constructor(private readonly send: (request: Request) => boolean) {}

  /** A refusal comes back in the answer. */
  submit(value: Command): Promise<Answer> {
    return this.add({ case: "command", value }) as Promise<Answer>;
  }

  /** The line as the others received it. It fails with `Refused`. */
  say(value: Say): Promise<ChatLine> {
    return this.add({ case: "say", value }) as Promise<ChatLine>;
  }

  /** Stops sending one, which may have been applied. Its promise never settles. */
  drop(id: string): void {
    this.take(id);
  }

  failAll(error: Refused): void {
    for (const id of this.entries.keys()) this.take(id)?.reject(error);
  }

  onClose(): void {
    this.acceptsChat = false;
    for (const entry of this.entries.values()) {
      clearTimeout(entry.resendTimer);
      entry.mayHaveActed ||= entry.isSent;
      entry.isSent = false;
    }
  }

  onMessage(kind: PlayResponse["kind"]): void {
    if (kind.case === "welcome") {
      this.playerId = kind.value.player?.id ?? "";
      this.flush("command");
    }
    if (kind.case === "update" || (kind.case === "place" && kind.value.kind.case !== "room")) {
      this.acceptsChat = true;
      this.flush("say");
    }
    if (kind.case === "answer") this.onAnswer(kind.value);
    for (const line of kind.case === "chat" ? kind.value.lines : []) {
      if (line.player?.id === this.playerId) this.take(line.say?.id ?? "")?.resolve(line);
    }
    if (kind.case === "refusal") {
      // It does not say which line it refuses, but lines are answered in order.
      const line = [...this.entries.values()].find(
        (each) => each.request.case === "say" && each.isSent,
      );
      if (line) this.take(line.request.value.id)?.reject(new Refused(kind.value));
    }
  }

  private onAnswer(answer: Answer): void {
    const { commandId, outcome } = answer;
    const entry = this.entries.get(commandId);
    // The limit is applied before repeats are recognised, so it says nothing of the first attempt.
    if (entry?.mayHaveActed && outcome.case === "refusal" && isOverCommandLimit(outcome.value)) {
      entry.resendTimer = setTimeout(() => this.send(entry.request), retryAfterMs(outcome.value));
    } else this.take(commandId)?.resolve(answer);
  }

  private add(request: Request): Promise<Answer | ChatLine> {
    return new Promise((resolve, reject) => {
      checkSize(serialize({ case: "play", value: { kind: request } }));
      const isSent = (request.case === "command" || this.acceptsChat) && this.send(request);
      this.entries.set(request.value.id, { request, isSent, resolve, reject });
    });
  }

  private take(id: string): Entry | undefined {
    const entry = this.entries.get(id);
    this.entries.delete(id);
    clearTimeout(entry?.resendTimer);
    return entry;
  }

  private flush(kind: Request["case"]): void {
    for (const entry of this.entries.values()) {
      if (entry.request.case === kind) entry.isSent ||= this.send(entry.request);
    }
  }
}
