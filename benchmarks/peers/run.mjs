// Starts one peer's server, plays the game against it on loopback and prints one JSON line.
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { CELLS, SEATS } from "./game.mjs";
import { cpuMicroseconds, machineCpuMicroseconds, rssMegabytes } from "./usage.mjs";

function readOptions() {
  const text = (value) => ({ type: "string", default: value });
  const { values } = parseArgs({
    options: {
      peer: text(""),
      rooms: text("500"),
      rate: text("1"),
      seconds: text("10"),
      warmup: text("5"),
      port: text("0"),
      storage: text("memory"),
      "patch-rate": text("0"),
      crash: { type: "boolean", default: false },
    },
  });
  const number = (name, least) => {
    const value = Number(values[name]);
    if (!(value >= least)) throw new Error(`--${name} must be a number, at least ${least}`);
    return value;
  };
  const choice = (name, allowed) => {
    if (!allowed.includes(values[name]))
      throw new Error(`--${name} must be ${allowed.join(" or ")}`);
    return values[name];
  };
  const peer = choice("peer", ["colyseus", "boardgameio"]);
  return {
    peer,
    storage: choice("storage", peer === "colyseus" ? ["memory"] : ["memory", "flatfile"]),
    rooms: number("rooms", 1),
    rate: number("rate", 0),
    seconds: number("seconds", 1),
    warmup: number("warmup", 0),
    port: number("port", 0),
    patchRate: number("patch-rate", 0),
    crash: values.crash,
  };
}

const round = (value, digits = 1) => Number(value.toFixed(digits));
const isRunning = (child) => child.exitCode === null && child.signalCode === null;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function startServer(options) {
  const child = fork(new URL("server.mjs", import.meta.url), [JSON.stringify(options)], {
    env: { ...process.env, NODE_ENV: "production" },
    stdio: ["ignore", 2, 2, "ipc"],
  });
  return new Promise((resolve, reject) => {
    child.once("message", () => resolve(child));
    child.once("exit", (code) => reject(new Error(`the server exited with code ${code}`)));
  });
}

async function killServer(child) {
  if (!child || !isRunning(child)) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}

/** One room, one move in flight. A move is done when all four seats have seen it. */
class Table {
  seen = Array(SEATS).fill(0);
  done = 0;

  constructor(load) {
    this.load = load;
  }

  start(delay) {
    this.due = performance.now() + delay;
    setTimeout(() => this.move(), delay);
  }

  move() {
    if (this.load.stopped) return;
    this.sentAt = performance.now();
    this.room.move(this.done, (this.done * 7) % CELLS);
  }

  onMoveCount(seat, moveCount) {
    this.seen[seat] = moveCount;
    if (Math.min(...this.seen) <= this.done) return;
    const now = performance.now();
    this.done += 1;
    this.load.latencies.push(now - this.sentAt);
    this.due += this.load.period;
    if (this.due > now) setTimeout(() => this.move(), this.due - now);
    else this.move();
  }
}

/** Kills the server under load, restarts it, and compares each room with what its players saw. */
async function crashAndRecover(state, options, load, tables) {
  await killServer(state.server);
  load.stopped = true;
  await sleep(500);
  state.server = await startServer(options);
  const result = { intact: 0, rolled_back: 0, lost: 0, errors: {} };
  for (const table of tables) {
    try {
      const timeout = sleep(3000).then(() => Promise.reject(new Error("no answer")));
      const moveCount = await Promise.race([table.room.recoveredMoveCount(), timeout]);
      if (moveCount >= Math.max(...table.seen)) result.intact += 1;
      else result[moveCount ? "rolled_back" : "lost"] += 1;
    } catch (error) {
      const reason = String(error.message).replace(/"[^"]*"/g, '"..."');
      result.errors[reason] = (result.errors[reason] ?? 0) + 1;
    }
  }
  return { ...result, server_alive: isRunning(state.server) };
}

async function measure(state, options) {
  const peer = await import(`./${options.peer}.mjs`);
  state.server = await startServer(options);
  const { pid } = state.server;
  const idleRss = rssMegabytes(pid);

  const load = { period: options.rate ? 1000 / options.rate : 0, latencies: [], stopped: false };
  const tables = Array.from({ length: options.rooms }, () => new Table(load));
  const unopened = tables.entries();
  await Promise.all(
    Array.from({ length: 8 }, async () => {
      for (const [index, table] of unopened) {
        table.room = await peer.openRoom(options, index, (seat, count) =>
          table.onMoveCount(seat, count),
        );
      }
    }),
  );
  for (const [index, table] of tables.entries()) table.start((load.period * index) / tables.length);
  await sleep(options.warmup * 1000);

  load.latencies = [];
  const before = {
    time: performance.now(),
    server: cpuMicroseconds(pid),
    client: cpuMicroseconds(process.pid),
    machine: machineCpuMicroseconds(),
  };
  await sleep(options.seconds * 1000);
  const elapsed = (performance.now() - before.time) / 1000;
  const serverCpu = cpuMicroseconds(pid) - before.server;
  const clientCpu = cpuMicroseconds(process.pid) - before.client;
  const otherCpu = machineCpuMicroseconds() - before.machine - serverCpu - clientCpu;
  const latencies = Float64Array.from(load.latencies).sort();
  const moves = latencies.length;
  if (!moves) throw new Error("no move completed");
  const rss = rssMegabytes(pid);

  return {
    peer: options.peer,
    rooms: options.rooms,
    moves,
    server_cpu_us_per_move: round(serverCpu / moves),
    server_cpu_pct: round(serverCpu / elapsed / 1e4),
    p50_ms: round(latencies[Math.floor(moves * 0.5)], 2),
    p99_ms: round(latencies[Math.floor(moves * 0.99)], 2),
    rss_mb: round(rss),
    rss_kb_per_room: round(((rss - idleRss) * 1024) / options.rooms),
    rate: options.rate,
    moves_per_s: round(moves / elapsed),
    client_cpu_us_per_move: round(clientCpu / moves),
    other_cpu_pct: Math.max(0, round(otherCpu / elapsed / 1e4, 0)),
    ...(options.peer === "colyseus"
      ? { patch_rate_ms: options.patchRate }
      : { storage: options.storage }),
    ...(options.crash && { after_kill: await crashAndRecover(state, options, load, tables) }),
  };
}

const state = { server: null };
const dir = mkdtempSync(join(tmpdir(), "peer-"));
try {
  const options = { ...readOptions(), dir };
  options.port ||= await freePort();
  console.log(JSON.stringify(await measure(state, options)));
} catch (error) {
  console.error(`run.mjs: ${error.message}`);
  process.exitCode = 1;
} finally {
  await killServer(state.server);
  rmSync(dir, { recursive: true, force: true });
}
process.exit();
