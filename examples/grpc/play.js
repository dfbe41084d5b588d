// Plays a game against a bot, and carries on through any outage: node play.js [HOST:PORT] [GAME]
// It uses plain gRPC and docs/api.md, and no code of Roundtrip's: a model for other languages.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

const [address = "127.0.0.1:8051", game = "travel"] = process.argv.slice(2);
const PATIENCE_MS = 60_000;
const PING_S = 3;
const SILENCE_S = 8;

const protos = loadSync("roundtrip/v1/gateway.proto", {
  includeDirs: [fileURLToPath(new URL("../../proto", import.meta.url))],
  enums: String,
  defaults: true,
  oneofs: true,
});
const { GatewayService, MatchmakingService } = grpc.loadPackageDefinition(protos).roundtrip.v1;
const channel = [
  address,
  grpc.credentials.createInsecure(),
  {
    "grpc.keepalive_time_ms": 5000,
    "grpc.keepalive_timeout_ms": 3000,
    "grpc.initial_reconnect_backoff_ms": 100,
    "grpc.max_reconnect_backoff_ms": 1000,
  },
];
const gateway = new GatewayService(...channel);
const matchmaking = new MatchmakingService(...channel);

/** Waits at least as long as the gateway asked, with jitter so that its clients spread out. */
const pause = (askedMs) => sleep((askedMs || 250) * (1 + Math.random() / 2));

/** A unary call, repeated until it is answered or refused. */
async function call(service, method, request, token) {
  const metadata = new grpc.Metadata();
  if (token) metadata.set("authorization", `Bearer ${token}`);
  const givesUpAt = Date.now() + PATIENCE_MS;
  for (;;) {
    const [error, response] = await new Promise((resolve) =>
      service[method](request, metadata, { deadline: Date.now() + 10_000 }, (...outcome) =>
        resolve(outcome),
      ),
    );
    if (!error) return response;
    const undecided = [grpc.status.UNAVAILABLE, grpc.status.DEADLINE_EXCEEDED].includes(error.code);
    if (!undecided || Date.now() > givesUpAt) throw error;
    await pause(Number(error.metadata?.get("grpc-retry-pushback-ms")[0]));
  }
}

/** One seat. What it holds outlives each stream. */
class Seat {
  update = null;
  unanswered = null;
  heardAt = Date.now();
  silentSeconds = 0;

  constructor(token, roomId) {
    this.hello = { token, roomId, pings: true };
  }

  get hasEnded() {
    return ["PHASE_OVER", "PHASE_CLOSED"].includes(this.update?.table.phase);
  }

  /** Pings, and cancels a stream that has gone silent. Returns the timer. */
  watch(stream) {
    let seconds = 0;
    this.silentSeconds = 0;
    return setInterval(() => {
      if (++this.silentSeconds >= SILENCE_S) stream.cancel();
      else if (++seconds % PING_S === 0) stream.write({ ping: {} });
    }, 1000);
  }

  /** Plays until the game or the stream ends. Returns how long to wait before another, if told. */
  async follow(stream) {
    let isSent = false;
    let isCurrent = false;
    stream.write({ hello: this.hello });
    for await (const message of stream) {
      const { kind, update, answer, goodbye, unfollowed } = message;
      if (kind === "goodbye" && /_(UNAVAILABLE|TOO_FAST|SERVICE_FULL)$/.test(goodbye.code)) {
        return goodbye.retryAfterMs || (goodbye.code.endsWith("UNAVAILABLE") ? 0 : 1000);
      }
      if (kind === "goodbye") throw new Error(goodbye.code);
      if (kind === "unfollowed") throw new Error(unfollowed.refusal.code);
      this.heardAt = Date.now();
      this.silentSeconds = 0;
      if (kind === "welcome") console.log("Connected");
      // A snapshot always replaces the view, even if its number is lower.
      if (kind === "update" && (update.snapshot || update.number > (this.update?.number ?? 0))) {
        this.update = update;
        isCurrent = true;
      }
      if (kind === "answer" && answer.commandId === this.unanswered?.id) {
        console.log(answer.refusal ? `Refused: ${answer.refusal.code}` : `Moved: ${answer.update}`);
        this.unanswered = null;
        isSent = false;
      }
      if (this.hasEnded) return;
      // On a new stream, wait until the room shows the seat connected.
      if (!isCurrent || isSent || !this.mine?.connected) continue;
      this.unanswered ??= this.decide();
      if (this.unanswered) {
        stream.write({ command: this.unanswered });
        isSent = true;
      }
    }
  }

  get mine() {
    return this.update.table.seats[this.update.own?.seat - 1];
  }

  /** Buys what it can, and otherwise does what the deadline would. */
  decide() {
    const { roomId, number, table, own } = this.update;
    const command = { id: randomUUID(), roomId, seen: number, prompt: table.prompt.id };
    if (this.mine.control === "CONTROL_STAND_IN" && !this.mine.resuming && !this.mine.bankrupt) {
      return { ...command, resume: {} };
    }
    const answers = own.choices.filter((choice) => !choice.aside);
    if (table.phase !== "PHASE_RUNNING" || answers.length === 0) return null;
    const buying = answers.find((choice) => choice.move[game].kind === "buy");
    return { ...command, move: buying?.move ?? table.prompt.defaultMove };
  }
}

const { token } = await call(gateway, "CreateGuest", { nickname: "Node" });
const { place } = await call(
  matchmaking,
  "CreateLobby",
  { requestId: randomUUID(), rules: { game }, bots: ["BOT_LEVEL_EASY"], start: true },
  token,
);
const seat = new Seat(token, (place.room ?? place.lobby).roomId);
console.log(`Room ${seat.hello.roomId}`);

while (!seat.hasEnded) {
  const stream = gateway.Play();
  stream.on("error", () => {}); // Cancelling a stream is an error too.
  const watching = seat.watch(stream);
  let askedMs = 0;
  try {
    askedMs = await seat.follow(stream);
  } catch (error) {
    if (!(error.code in grpc.status)) throw error;
  }
  clearInterval(watching);
  stream.cancel();
  if (Date.now() - seat.heardAt > PATIENCE_MS) throw new Error(`${address} does not answer`);
  await pause(askedMs);
}
for (const { rank, seat: number, worth } of seat.update.table.result?.standings ?? []) {
  console.log(`Rank ${rank}: seat ${number}, worth ${worth}`);
}
gateway.close();
matchmaking.close();
