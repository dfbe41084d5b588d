import { effect } from "@preact/signals";
import { load, save } from "../storage";
import { session } from "./session";

const MIN_RELOAD_INTERVAL_MS = 30000;
const RETRY_MS = 1000;

/** Reloads an outdated page. Its URL and token return the player to the same seat. */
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

/** Rate-limited: gateways disagree during a rolling upgrade, which must not cause a loop. */
export function reload(): void {
  if (Math.abs(Date.now() - load("reloaded", 0)) < MIN_RELOAD_INTERVAL_MS) return;
  save("reloaded", Date.now());
  location.reload();
}
