// Maps each URL to its screen. The gateway's static.py lists the same routes.
import type { ComponentChild } from "preact";
import { useEffect, useState } from "preact/hooks";
import { describeRefusal, t } from "./i18n/template";
import { PublicListing } from "./matchmaking/public-listing";
import { QuickMatch } from "./matchmaking/quick-match";
import { RematchOffer } from "./matchmaking/rematch-offer";
import { ModerationDialogs } from "./moderation/dialogs";
import { ban } from "./moderation/standing";
import { followedRoom } from "./navigation";
import { session } from "./net/session";
import { SignedOut } from "./player/signed-out";
import { path } from "./router";
import { Home } from "./screens/home";
import { Invitation } from "./screens/invitation";
import { Play } from "./screens/play";
import { Rules } from "./screens/rules";
import { HeldSeat, OffTable } from "./table/off-table";
import { MessageScreen } from "./ui/layout";
import { lazyScreen } from "./ui/lazy";
import { Toast } from "./ui/toast";

const Profile = lazyScreen(async () => (await import("./later-screens")).Profile);
const Transfer = lazyScreen(async () => (await import("./later-screens")).Transfer);
const CheckFile = lazyScreen(async () => (await import("./later-screens")).CheckFile);
const Banned = lazyScreen(async () => (await import("./later-screens")).Banned);
const Account = lazyScreen(async () => (await import("./later-screens")).Account);
const ReplayScreen = lazyScreen(async () => (await import("./later-screens")).ReplayScreen);
const ReviewScreen = lazyScreen(async () => (await import("./later-screens")).ReviewScreen);
const Leaderboard = lazyScreen(async () => (await import("./later-screens")).Leaderboard);

/** Keyed by the path's first segment; each is given the second, or "". */
const ROUTES = new Map<string, (argument: string) => ComponentChild>([
  ["", () => <Home />],
  ["r", (code) => <Invitation code={code} />],
  ["play", () => <Play />],
  ["watch", () => <Play />],
  ["rules", (game) => <Rules game={game} />],
  ["quick", (game) => <QuickMatch game={game} />],
  ["tables", () => <PublicListing />],
  ["profile", (playerId) => <Profile playerId={playerId} />],
  ["leaderboard", (game) => <Leaderboard game={game} />],
  ["transfer", () => (session.isAccount ? undefined : <Transfer />)],
  ["account", () => <Account />],
  ["replay", (roomId) => <ReplayScreen roomId={roomId} />],
  ["review", (roomId) => <ReviewScreen roomId={roomId} />],
  ["check", () => <CheckFile />],
]);

/** They work without signing in. */
const PUBLIC_SCREENS = ["replay", "review", "check", "rules", "leaderboard", "tables"];
const GRACE_MS = 500;

export function Page() {
  const [, screen = "", argument = ""] = path.value.split("/");
  const isSignedOut = !session.player.value && !!session.refusal.value;
  const isRevoked = session.revoked.value;
  // A transfer's link is the way back in.
  const isOpen = PUBLIC_SCREENS.includes(screen) || (screen === "transfer" && !!location.hash);
  if ((isRevoked || ban.value) && !isOpen)
    return (
      <>
        {ban.value && !isRevoked ? <Banned ban={ban.value} /> : <SignedOut />}
        <Toast />
      </>
    );
  return (
    <>
      <RematchOffer />
      {ROUTES.get(screen)?.(argument) ?? <MessageScreen text={t("not_found")} />}
      {!(isSignedOut && PUBLIC_SCREENS.includes(screen)) && !isRevoked && <ConnectionStatus />}
      <OffTable />
      <ModerationDialogs />
      <Toast />
    </>
  );
}

/** The reconnecting banner, which is not shown for an outage shorter than `GRACE_MS`. */
function ConnectionStatus() {
  const room = followedRoom.value;
  const isStale = room?.table.value && !room.unfollowReason.value && room.reconnecting.value;
  const isOffline = !session.online.value || !!isStale;
  const [graceElapsed, setGraceElapsed] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setGraceElapsed(isOffline), isOffline ? GRACE_MS : 0);
    return () => clearTimeout(timer);
  }, [isOffline]);
  const refusal = session.refusal.value;
  const text = t(session.welcome.value ? "reconnecting" : "connecting");
  return (
    <div class="connection" role="status">
      {isOffline && graceElapsed && (
        <p class="loading">
          {refusal ? describeRefusal(refusal) : text}
          <HeldSeat />
        </p>
      )}
    </div>
  );
}
