import "./page.css";
import { render } from "preact";
import { startChat } from "./chat/chat";
import { session } from "./net/session";
import { reloadWhenOutdated } from "./net/version";
import { startWhereabouts } from "./net/whereabouts";
import { startHandover } from "./record/handover";
import { startRouter } from "./router";
import { Page } from "./routes";
import { callByTitle } from "./title";
import { startLanguage } from "./words/language";

startRouter();
startWhereabouts();
startChat();
startHandover();
reloadWhenOutdated();
session.start();
void startLanguage().then(() => {
  callByTitle();
  render(<Page />, document.getElementById("page") ?? document.body);
});
