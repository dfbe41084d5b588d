// Which screen each address draws. The gateway's site.py lists the same addresses.
import type { ComponentChild } from "preact";
import { useEffect, useState } from "preact/hooks";
import { CheckFile } from "./dice/screen";
import { QuickMatch } from "./finding/quick";
import { Tables } from "./finding/tables";
import { session } from "./net/session";
import { followed } from "./net/whereabouts";
import { Leaderboard } from "./record/leaderboard";
import { Profile } from "./record/profile";
import { Transfer } from "./record/transfer";
import { ReplayScreen } from "./replay/screen";
import { path } from "./router";
import { Home } from "./screens/home";
import { Invitation } from "./screens/invitation";
import { Play } from "./screens/play";
import { Rules } from "./screens/rules";
import { DeadEnd } from "./ui/frame";
import { Toast } from "./ui/toast";
import { explain, t } from "./words/template";

/** By an address's first part; each is given the second, or "". */
const ROUTES = new Map<string, (argument: string) => ComponentChild>([
  ["", () => <Home />],
  ["r", (code) => <Invitation code={code} />],
  ["play", () => <Play />],
  ["watch", () => <Play />],
  ["rules", (game) => <Rules game={game} />],
  ["quick", (game) => <QuickMatch game={game} />],
  ["tables", () => <Tables />],
  ["profile", (playerId) => <Profile playerId={playerId} />],
  ["leaderboard", (game) => <Leaderboard game={game} />],
  ["transfer", () => <Transfer />],
  ["replay", (roomId) => <ReplayScreen roomId={roomId} />],
  ["check", () => <CheckFile />],
]);

const GRACE_MS = 500;

export function Page() {
  const [, screen = "", argument = ""] = path.value.split("/");
  return (
    <>
      {ROUTES.get(screen)?.(argument) ?? <DeadEnd text={t("not_found")} />}
      <Connection />
      <Toast />
    </>
  );
}

/** Says so when the page is out of touch, unless that is over before it could be read. */
function Connection() {
  const room = followed.value;
  const behind = room?.table.value && !room.gone.value && room.reconnecting.value;
  const out = !session.online.value || !!behind;
  const [noticed, setNoticed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setNoticed(out), out ? GRACE_MS : 0);
    return () => clearTimeout(timer);
  }, [out]);
  const barred = session.barred.value;
  const text = t(session.welcome.value ? "reconnecting" : "connecting");
  return (
    <div class="connection" role="status">
      {out && noticed && <p class="loading">{barred ? explain(barred) : text}</p>}
    </div>
  );
}
