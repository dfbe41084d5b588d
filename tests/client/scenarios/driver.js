// Does a scenario's actions with the TypeScript client, as python_driver.py does with the Python one.
import * as roundtrip from "@roundtrip/client";
import { fromJson, toJson } from "@bufbuild/protobuf";

const { Client, Refused, RefusalCode, ChatLineSchema, MoveSchema, UpdateSchema } = roundtrip;
const json = (schema, message) => (message ? toJson(schema, message) : null);

let client;

const actions = {
  connect({ gateways, token, patience_ms: patienceMs }, provideToken) {
    client = new Client(gateways, { token: token === "account" ? provideToken : token, patienceMs });
    return client.connect();
  },
  async call(call) {
    const [[name, fields]] = Object.entries(call);
    const method = client.api[name[0].toLowerCase() + name.slice(1)];
    const response = await method(fromJson(roundtrip[`${name}RequestSchema`], fields));
    return json(roundtrip[`${name}ResponseSchema`], response);
  },
  next_turn: async () => json(UpdateSchema, await client.nextTurn()),
  move: (move) => client.move(move ? fromJson(MoveSchema, move) : undefined),
  pause: () => client.pause(),
  leave: () => client.leave(),
  follow: async (roomId) => json(UpdateSchema, await client.follow(roomId)),
  replay: async (roomId) => json(roundtrip.ReplaySchema, await client.replay(roomId)),
  review: async (roomId) => json(roundtrip.ReviewSchema, await client.review(roomId)),
  say: async (text) => json(ChatLineSchema, await client.say(text)),
  state: () => ({
    roomId: client.state.roomId,
    stalled: client.state.stalled,
    update: json(UpdateSchema, client.state.update),
    chat: client.state.chat.map((line) => json(ChatLineSchema, line)),
  }),
  close: () => client.close(),
};

globalThis.perform = async (line, provideToken) => {
  const { action, argument } = JSON.parse(line);
  try {
    return { gives: (await actions[action](argument, provideToken)) ?? null };
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    return { refused: RefusalCode[error.code] };
  }
};
