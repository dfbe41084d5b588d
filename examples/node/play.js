// Plays a whole game against a bot, through any outage: node play.js [ADDRESS] [GAME]
import { BotLevel, Client, Refused } from "@roundtrip/client";

const [address = "http://127.0.0.1:8080", game = "travel"] = process.argv.slice(2);
const client = new Client(address, { nickname: "Node" });
client.listen((message) => message.case === "welcome" && console.log("Connected"));
await client.connect();
await client.api.createLobby({ rules: { game }, bots: [BotLevel.EASY], start: true });
console.log(`Room ${(await client.waitForUpdate()).roomId}`);

for (let turn = await client.nextTurn(); turn; turn = await client.nextTurn()) {
  // Buy whatever is for sale, and otherwise do what the deadline would.
  const buying = turn.own?.choices.find(({ move }) => move?.game.value?.kind.case === "buy");
  try {
    const number = await client.move(buying?.move ?? turn.table?.prompt?.defaultMove, turn);
    console.log(`Moved: ${number} (round ${turn.table?.round}, ${turn.table?.prompt?.kind})`);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    console.log(`Refused: ${error.message}`); // Such as a move that came too late.
  }
}
for (const { rank, seat, worth } of client.state.update?.table?.result?.standings ?? []) {
  console.log(`Rank ${rank}: seat ${seat}, worth ${worth}`);
}
client.close();
