// The URL's path as a signal. routes.tsx maps paths to screens.
import { signal } from "@preact/signals";
import { isFramed } from "./embedding/host";

export const path = signal(location.pathname);

export function navigate(address: string): void {
  // A frame shares its history with the app, whose Back button must stay the app's.
  if (isFramed) history.replaceState(null, "", address);
  else if (address !== location.pathname) history.pushState(null, "", address);
  path.value = location.pathname;
}

/** Like `navigate`, but replaces the current history entry. */
export function redirect(address: string): void {
  history.replaceState(null, "", address);
  path.value = location.pathname;
}

/** Makes Back, and every plain link within the site, change screens without a reload. */
export function startRouter(): void {
  addEventListener("popstate", () => {
    path.value = location.pathname;
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link || link.origin !== location.origin || link.target || link.download) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(link.pathname + link.hash);
    scrollTo(0, 0);
  });
}
