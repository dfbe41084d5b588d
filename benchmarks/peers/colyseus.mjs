// Colyseus 0.16: server and client for the game in game.mjs.
import { applyMove, initialState, SEATS } from "./game.mjs";

export async function serve({ port, patchRate }) {
  const { Server, Room } = await import("@colyseus/core");
  const { WebSocketTransport } = await import("@colyseus/ws-transport");
  const { schema } = await import("@colyseus/schema");
  const State = schema({
    cells: ["uint8"],
    scores: ["uint32"],
    moveCount: "uint32",
    lastCell: "uint8",
    phase: "string",
  });

  class GameRoom extends Room {
    maxClients = SEATS;
    joined = 0;

    onCreate() {
      const { cells, scores, ...scalars } = initialState();
      const state = Object.assign(new State(), scalars);
      state.cells.push(...cells);
      state.scores.push(...scores);
      this.state = state;
      this.patchRate = patchRate; // 0 turns the timer off: each move is sent at once instead.
      this.onMessage("move", (client, cell) => {
        if (applyMove(this.state, client.userData.seat, cell) && !patchRate) this.broadcastPatch();
      });
    }

    onJoin(client) {
      client.userData = { seat: this.joined++ };
    }

    async onLeave(client, consented) {
      if (!consented) await this.allowReconnection(client, 60).catch(() => {});
    }
  }

  // Pings are off so that the CPU measured is the cost of moves alone.
  const server = new Server({
    transport: new WebSocketTransport({ pingInterval: 0 }),
    greet: false,
  });
  server.define("game", GameRoom);
  await server.listen(port, "127.0.0.1");
}

export async function openRoom({ port }, index, onMoveCount) {
  const { Client, Protocol } = await import("colyseus.js");
  const client = new Client(`ws://127.0.0.1:${port}`);
  const seats = [];
  for (let seat = 0; seat < SEATS; seat++) {
    const room = await (seat ? client.joinById(seats[0].roomId) : client.create("game"));
    await new Promise((resolve) => room.onStateChange.once(resolve));
    if (index === 0) {
      room.onStateChange((state) => onMoveCount(seat, state.moveCount));
    } else {
      // Decoding costs the client more than the move costs the server. One move is in flight,
      // so one patch is one move: room 0 decodes and the others only count.
      const { ws } = room.connection.transport;
      let patches = 0;
      ws.removeAllListeners("message");
      ws.binaryType = "nodebuffer";
      ws.on(
        "message",
        (data) => data[0] === Protocol.ROOM_STATE_PATCH && onMoveCount(seat, ++patches),
      );
    }
    seats.push(room);
  }
  return {
    move: (moveCount, cell) => seats[moveCount % SEATS].send("move", cell),
    async recoveredMoveCount() {
      const room = await client.reconnect(seats[0].reconnectionToken);
      await new Promise((resolve) => room.onStateChange.once(resolve));
      return room.state.moveCount;
    },
  };
}
