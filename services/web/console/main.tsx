import "#page/page.css";
import { render } from "preact";
import { startLanguage } from "#page/i18n/language";
import { soundOn } from "#page/table/sound";
import { startSession } from "./operator";
import { startRouter } from "./router";
import { Console } from "./routes";
import "./console.css";

const RELOAD_MS = 1500;

soundOn.value = false;
// An upgrade has replaced the files that this tab was loaded from.
addEventListener("missing-chunk", () => setTimeout(() => location.reload(), RELOAD_MS));
startRouter();
startSession();
void startLanguage().then(() => render(<Console />, document.body));
