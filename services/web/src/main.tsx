import "./page.css";
import { render } from "preact";
import { startChat } from "./chat/chat";
import { startLanguage } from "./i18n/language";
import { startStanding } from "./moderation/standing";
import { startNavigation } from "./navigation";
import { session } from "./net/session";
import { reloadWhenOutdated } from "./net/version";
import { startTransferPolling } from "./player/transfer-link";
import { startRouter } from "./router";
import { Page } from "./routes";
import { showTurnInTitle } from "./title";
import { startFocusRecovery } from "./ui/focus";
import { startTapGuard } from "./ui/tap-guard";

startRouter();
startTapGuard();
startFocusRecovery();
startNavigation();
startChat();
startStanding();
startTransferPolling();
reloadWhenOutdated();
// A browser that is too old has been told so by index.html, and must not take a seat.
if (document.getElementById("too-old")?.hidden) {
  session.start();
  void startLanguage().then(() => {
    showTurnInTitle();
    render(<Page />, document.getElementById("page") ?? document.body);
  });
}
