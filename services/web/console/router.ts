// The URL as a signal. A screen's filters and its page are in the query, so that links keep them.
import { signal } from "@preact/signals";

export const url = signal(new URL(location.href));

export function navigate(address: string): void {
  if (new URL(address, location.href).href !== location.href) history.pushState(null, "", address);
  url.value = new URL(location.href);
}

export function parameter(name: string): string {
  return url.value.searchParams.get(name) ?? "";
}

/** Empty values are left out. */
export function addressOf(path: string, parameters: Record<string, string>): string {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, v]) => v)));
  return query ? `${path}?${query}` : path;
}

/** Makes Back, and every plain link within the console, change screens without a reload. */
export function startRouter(): void {
  addEventListener("popstate", () => {
    url.value = new URL(location.href);
  });
  addEventListener("click", (event) => {
    const link = event.target instanceof Element ? event.target.closest("a") : null;
    if (!link || link.origin !== location.origin || link.download || link.hash) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(link.href);
  });
}
