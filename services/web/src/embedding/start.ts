// The page's side of its conversation with an app. See docs/embedding.md.
import { computed, effect } from "@preact/signals";
import { RefusalCode } from "#v1/refusal";
import { chooseLanguage } from "../i18n/language";
import { followedRoom } from "../navigation";
import { session } from "../net/session";
import { navigate } from "../router";
// A lazy chunk that needs only part of the first load splits it, and it then compresses worse.
import "../routes";
import { startingSeat } from "../table/occupants";
import { openChannel } from "./channel";
import { exit } from "./host";
import { BadMessage, type FromApp, PREFIX, readMessage, type ToApp, VERSION } from "./messages";
import { AppTokens } from "./tokens";

/** An app may begin to listen after the page has loaded. */
const REPEAT_MS = 3000;

type Tell = (message: ToApp) => void;

/** Starts the session, once the app has said who is playing. */
export function startEmbedded(): Promise<void> {
  return new Promise((started) => {
    const conversation = new Conversation(started);
    conversation.greet();
    reportSignIn(conversation.tell);
    reportEndings(conversation.tell);
    reportExits(conversation.tell);
  });
}

class Conversation {
  private readonly send = openChannel((data) => this.receive(data));
  readonly tell: Tell = (message) => this.send({ ...message, type: PREFIX + message.type });
  private readonly tokens = new AppTokens(() => this.tell({ type: "token-needed" }));
  private isHeard = false;
  private player?: "guest" | "token";

  constructor(private readonly onStarted: () => void) {}

  greet(): void {
    if (this.player) return;
    if (!this.isHeard) this.tell({ type: "ready", version: VERSION });
    // A WebView's app may have answered already.
    if (!this.player) this.tell({ type: "token-needed" });
    setTimeout(() => this.greet(), REPEAT_MS);
  }

  private receive(data: unknown): void {
    try {
      const message = readMessage(data);
      if (!message) return;
      this.isHeard = true;
      this.obey(message);
    } catch (error) {
      if (!(error instanceof BadMessage)) throw error;
      this.tell({ type: "error", code: "bad-message", message: error.message });
    }
  }

  private obey(message: FromApp): void {
    if (message.type === "language") void chooseLanguage(message.language);
    else if (message.type === "open") navigate(message.path);
    else if (!this.player) {
      this.player = message.type;
      if (message.type === "token") this.tokens.receive(message.token);
      session.start(message.type === "token" ? this.tokens.provide : undefined);
      this.onStarted();
    } else if (message.type !== this.player)
      throw new BadMessage("Load the page again to change between a guest and an account.");
    else if (message.type === "token" && !this.tokens.receive(message.token)) session.renewToken();
  }
}

function reportSignIn(tell: Tell): void {
  // Each is told when it changes, and not at every renewal or retry.
  const playerId = computed(() => session.welcome.value?.player?.id);
  const refused = computed(() => session.refusal.value?.code);
  effect(() => {
    const nickname = session.welcome.peek()?.player?.nickname ?? "";
    if (playerId.value) tell({ type: "signed-in", playerId: playerId.value, nickname });
  });
  effect(() => {
    if (!refused.value) return;
    const message = RefusalCode[refused.value] ?? String(refused.value);
    tell({ type: "error", code: "sign-in-refused", message });
  });
}

/** After the last move's animation, so that the app cannot give the result away. */
function reportEndings(tell: Tell): void {
  const told = new Set<string>();
  effect(() => {
    const room = followedRoom.value;
    const table = room?.table.value;
    if (!room || !table?.ended || told.has(room.id)) return;
    told.add(room.id);
    const standings = table.view.result?.standings ?? [];
    tell({
      type: "game-ended",
      roomId: room.id,
      game: table.board.game,
      seat: startingSeat(table),
      standings: standings.map(({ seat, rank, worth }) => ({ seat, rank, worth })),
    });
  });
}

function reportExits(tell: Tell): void {
  exit.subscribe((wish) => {
    const place = session.place.peek()?.kind;
    const isSeated = place?.case === "room" && !followedRoom.peek()?.table.peek()?.ended;
    const roomId = isSeated ? place.value.roomId : "";
    if (wish) tell({ type: "leave", reason: wish.reason, roomId });
  });
}
