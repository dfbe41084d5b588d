// boardgame.io 0.50: server and client for the game in game.mjs.
import { createRequire } from "node:module";
import { applyMove, initialState, SEATS } from "./game.mjs";

const require = createRequire(import.meta.url);

export async function serve({ port, storage, dir }) {
  const { Server, FlatFile } = require("boardgame.io/server");
  const { INVALID_MOVE } = require("boardgame.io/core");
  const game = {
    name: "game",
    setup: initialState,
    disableUndo: true,
    turn: { minMoves: 1, maxMoves: 1 },
    moves: {
      mark: ({ G, playerID }, cell) =>
        applyMove(G, Number(playerID), cell) ? undefined : INVALID_MOVE,
    },
  };
  const db = storage === "flatfile" ? new FlatFile({ dir }) : undefined;
  const server = Server({ games: [game], origins: [], db });
  // run() takes no host, so bind to loopback here.
  const listen = server.app.listen.bind(server.app);
  server.app.listen = (listenPort, ready) => listen(listenPort, "127.0.0.1", ready);
  await server.run(port);
}

// Speaks the socket.io protocol directly: the full client also runs the game's reducer,
// which would take CPU from the server on a small machine.
async function sync(port, matchID, seat) {
  const { io } = require("socket.io-client");
  const socket = io(`http://127.0.0.1:${port}/game`, {
    transports: ["websocket"],
    forceNew: true,
    reconnection: false,
  });
  socket.emit("sync", matchID, String(seat), undefined, SEATS);
  const { state } = await new Promise((resolve, reject) => {
    socket.once("sync", (_id, info) => resolve(info));
    socket.once("connect_error", reject);
    socket.once("disconnect", (reason) => reject(new Error(reason)));
  });
  return { socket, state };
}

export async function openRoom({ port }, index, onMoveCount) {
  const matchID = `match${index}`;
  const sockets = [];
  for (let seat = 0; seat < SEATS; seat++) {
    const { socket } = await sync(port, matchID, seat);
    socket.on("update", (_id, state) => onMoveCount(seat, state.G.moveCount));
    sockets.push(socket);
  }
  return {
    move(moveCount, cell) {
      const playerID = String(moveCount % SEATS);
      const action = { type: "MAKE_MOVE", payload: { type: "mark", args: [cell], playerID } };
      sockets[playerID].emit("update", action, moveCount, matchID, playerID);
    },
    recoveredMoveCount: async () => (await sync(port, matchID, 0)).state.G.moveCount,
  };
}
