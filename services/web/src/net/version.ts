import { effect } from "@preact/signals";
import { load, save } from "../storage";
import { session } from "./session";

const PATIENCE_MS = 30000;
const RETRY_MS = 1000;

/** An outdated page loads itself again, and its address and token bring it back to its seat. */
export function reloadWhenOutdated(): void {
  effect(() => {
    const own = document.querySelector<HTMLMetaElement>("meta[name=page-version]")?.content;
    const served = session.welcome.value?.pageVersion;
    if (!served || served === own || !session.online.value) return;
    reload();
    const timer = setInterval(reload, RETRY_MS);
    return () => clearInterval(timer);
  });
}

/** Not twice in a row: during a rolling upgrade gateways disagree, which must not become a loop. */
export function reload(): void {
  if (Math.abs(Date.now() - load("reloaded", 0)) < PATIENCE_MS) return;
  save("reloaded", Date.now());
  location.reload();
}
