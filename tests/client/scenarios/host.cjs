// Runs a bundle of driver.js, and exchanges lines of JSON with typescript_driver.py.
// node host.cjs BUNDLE node|react-native
const { readFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const { runInNewContext } = require("node:vm");

const [bundle, platform] = process.argv.slice(2);
let scope = globalThis;
if (platform === "node") require(bundle);
else {
  // Only the language, and what React Native is sure to add: no TextDecoder, crypto, URL or DOM.
  scope = { setTimeout, clearTimeout, performance, WebSocket: require("ws") };
  runInNewContext(readFileSync(bundle, "utf8"), scope);
}

const awaitingToken = [];
const write = (message) => console.log(JSON.stringify(message));

async function provideToken() {
  write({ wantsToken: true });
  const token = await new Promise((resolve) => awaitingToken.push(resolve));
  if (!token) throw new Error("The app's backend is down.");
  return token;
}

createInterface(process.stdin).on("line", async (line) => {
  const { id, token } = JSON.parse(line);
  if (id) write({ id, ...(await scope.perform(line, provideToken)) });
  else awaitingToken.shift()(token);
});
