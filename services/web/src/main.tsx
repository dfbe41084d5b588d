import "./page.css";
import { render } from "preact";
import { startChat } from "./chat/chat";
import { isEmbedded } from "./embedding/host";
import { startLanguage } from "./i18n/language";
import { lazyImport } from "./lazy-import";
import { startStanding } from "./moderation/standing";
import { startNavigation } from "./navigation";
import { session } from "./net/session";
import { reloadWhenOutdated } from "./net/version";
import { startTransferPolling } from "./player/transfer-link";
import { startRouter } from "./router";
import { Page } from "./routes";
import { showTurnInTitle } from "./title";
import { startFocusRecovery } from "./ui/focus";
import { LoadingScreen } from "./ui/layout";
import { startTapGuard } from "./ui/tap-guard";

startRouter();
startTapGuard();
startFocusRecovery();
startNavigation();
startChat();
startStanding();
reloadWhenOutdated();
// A browser that is too old has been told so by index.html, and must not take a seat.
if (document.getElementById("too-old")?.hidden) void start();

async function start(): Promise<void> {
  const root = document.getElementById("page") ?? document.body;
  const app = isEmbedded && lazyImport(import("./embedding/start"));
  const signingIn = app ? app.then(({ startEmbedded }) => startEmbedded()) : session.start();
  await startLanguage();
  showTurnInTitle();
  // No screen may make a call before the app has said who is playing.
  if (app) render(<LoadingScreen />, root);
  await signingIn;
  if (!session.isAccount) startTransferPolling();
  render(<Page />, root);
}
