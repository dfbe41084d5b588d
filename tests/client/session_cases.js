// The TypeScript client against a scripted socket and clock, for exact orders and long waits.
import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import * as roundtrip from "@roundtrip/client";
import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import * as frames from "../../services/web/client/src/gen/roundtrip/v1/socket_pb.js";
import { AppTokens } from "../../services/web/src/embedding/tokens.js";

const { Account, Client, PlayResponseSchema, RefusalCode, SaySchema, Session } = roundtrip;
const TOKEN = "a.b.c";
const encode = (schema, kind) => toBinary(schema, create(schema, { kind }));

let socket;
let sent;

class ScriptedSocket {
  readyState = 1;
  listeners = {};

  constructor() {
    socket = this;
    setTimeout(() => this.listeners.open({}), 0);
  }

  addEventListener(type, listener) {
    this.listeners[type] = listener;
  }

  send(bytes) {
    const { kind } = fromBinary(frames.SocketRequestSchema, bytes).kind.value;
    if (kind.case === "ping") setTimeout(() => receive("pong", {}), 0);
    else sent.push(kind);
  }

  close() {}
}

function receive(kind, value) {
  const play = encode(PlayResponseSchema, { case: kind, value });
  socket.listeners.message({
    data: encode(frames.SocketResponseSchema, { case: "play", value: play }),
  });
}

const welcome = () => receive("welcome", { player: { id: "first" }, tokenValidSeconds: 600 });
const update = () => receive("update", { roomId: "room", number: 1, snapshot: true });
const sentOf = (kind) => sent.filter((each) => each.case === kind).map((each) => each.value);

async function pass(ms) {
  for (let left = ms; left > 0; left -= 100) {
    mock.timers.tick(100);
    await new Promise(setImmediate);
  }
}

async function startSession(provider = () => TOKEN) {
  const account = new Account(provider);
  const session = new Session("http://gateway.test", {
    WebSocket: ScriptedSocket,
    credentials: () => account,
    onStatus() {},
    onMessage() {},
  });
  session.start();
  await pass(100);
  return session;
}

beforeEach(() => {
  sent = [];
  mock.timers.enable({ apis: ["setTimeout", "Date"] });
});
afterEach(() => mock.timers.reset());

test("a command keeps its id through a broken stream and the rate limit", async () => {
  const options = { WebSocket: ScriptedSocket, token: () => TOKEN, roomId: "room" };
  const client = new Client("http://gateway.test", options);
  const turn = client.waitForUpdate();
  await pass(100);
  welcome();
  update();
  await turn;
  const paused = client.pause();
  const commandId = sentOf("command")[0].id;
  const limit = { retryAfterMs: 100, arguments: { limit: "commands_per_minute" } };
  for (const breaks of [false, true]) {
    if (breaks) {
      socket.listeners.close({});
      await pass(1000);
      welcome();
    }
    receive("answer", { commandId, outcome: { case: "refusal", value: limit } });
    await pass(500);
  }
  receive("answer", { commandId, outcome: { case: "update", value: 2 } });

  assert.equal(await paused, 2);
  assert.deepEqual(
    sentOf("command").map(({ id }) => id),
    Array(4).fill(commandId),
  );
});

test("lines wait for the table, keep their order, and get their own refusals", async () => {
  const session = await startSession();
  const say = (id) => session.outbox.say(create(SaySchema, { id })).catch(({ code }) => code);
  const older = say("older");
  welcome();
  const newer = say("newer");
  assert.deepEqual(sentOf("say"), []);
  update();
  assert.deepEqual(
    sentOf("say").map(({ id }) => id),
    ["older", "newer"],
  );
  receive("refusal", { code: RefusalCode.BLANK_TEXT });
  receive("refusal", { code: RefusalCode.TOO_LONG });
  assert.deepEqual([await older, await newer], [RefusalCode.BLANK_TEXT, RefusalCode.TOO_LONG]);
});

test("a line of a player who is nowhere is sent, to be refused", async () => {
  const session = await startSession();
  welcome();
  session.outbox.say(create(SaySchema, { id: "line" }));
  receive("place", {});
  assert.equal(sentOf("say").length, 1);
});

for (const [until, waitS] of [
  ["0", 60],
  ["20", 20],
  ["9000", 60],
]) {
  test(`an account banned until ${until} keeps its token and socket for ${waitS} s`, async () => {
    const provider = mock.fn(() => TOKEN);
    await startSession(provider);
    receive("goodbye", { code: RefusalCode.BANNED, arguments: { until } });
    await pass(1000);
    const kept = socket;
    await pass((waitS - 2) * 1000);
    assert.equal(sentOf("hello").length, 1);
    await pass(2000);
    assert.equal(sentOf("hello").length, 2);
    assert.equal(provider.mock.callCount(), 1);
    assert.equal(socket, kept);
  });
}

test("a new token is tried at once during a ban", async () => {
  const session = await startSession();
  receive("goodbye", { code: RefusalCode.BANNED });
  await pass(1000);
  session.renewToken();
  await pass(300);
  assert.equal(sentOf("hello").length, 2);
});

test("the page keeps a token that comes after the session has stopped waiting", async () => {
  const tokens = new AppTokens(() => {});
  const account = new Account(tokens.provide);
  const timedOut = assert.rejects(account.renew(), /timed out/);
  await pass(roundtrip.PROVIDER_TIMEOUT_MS);
  await timedOut;
  assert.equal(tokens.receive(TOKEN), false);
  await account.renew();
  assert.equal(account.token, TOKEN);
});
