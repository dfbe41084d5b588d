// The app's own page: its user, their coins, and a button that starts a game.
import { showGame } from "./game-frame.js";

const TEXTS = {
  en: {
    name: "Your name",
    signUp: "Sign up",
    coins: "Coins",
    offer: "Finish a game for 10 coins, or win it for 100.",
    play: "Play Travel",
    ended: "The game is over. Any coins will be here shortly.",
    failed: "The game could not be started. Try again.",
  },
  ko: {
    name: "이름",
    signUp: "가입하기",
    coins: "코인",
    offer: "끝까지 하면 10코인, 이기면 100코인을 드려요.",
    play: "여행 한 판 하기",
    ended: "게임이 끝났어요. 받을 코인이 있으면 곧 들어와요.",
    failed: "게임을 시작하지 못했어요. 다시 눌러 주세요.",
  },
};
const POLL_MS = 2000;

const language = navigator.language.startsWith("ko") ? "ko" : "en";
const texts = TEXTS[language];
const element = (id) => document.getElementById(id);

let me;
/** Kept until its match is known, so that a second try cannot make a second match. */
let click;

async function post(path, fields) {
  const response = await fetch(path, { method: "POST", body: new URLSearchParams(fields) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

async function showUser() {
  const response = await fetch("/me");
  element("sign-up").hidden = response.status !== 401;
  if (!response.ok) return;
  const before = me;
  me = await response.json();
  if (!before) element("wallet").hidden = element("menu").hidden = false;
  if (me.coins !== before?.coins) element("status").textContent = "";
  element("name").textContent = me.name;
  element("coins").textContent = me.coins;
}

async function play() {
  click ??= crypto.randomUUID();
  const { roomId } = await post("/match", { click });
  const { coins } = me;
  click = undefined;
  element("status").textContent = "";
  element("menu").hidden = true;
  showGame(element("game"), `${me.page}/play/${roomId}`, {
    language,
    fetchToken: async () => (await post("/token")).token,
    onEnded() {
      if (me.coins === coins) element("status").textContent = texts.ended;
    },
    onLeave() {
      element("status").textContent = "";
      element("menu").hidden = false;
    },
  });
}

document.documentElement.lang = language;
for (const each of document.querySelectorAll("[data-text]")) {
  each.textContent = texts[each.dataset.text];
}
element("play").onclick = async ({ target }) => {
  target.disabled = true;
  await play().catch((error) => {
    console.error(error);
    element("status").textContent = texts.failed;
  });
  target.disabled = false;
};
setInterval(() => showUser().catch(console.warn), POLL_MS);
await showUser();
