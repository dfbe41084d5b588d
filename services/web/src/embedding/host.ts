// Whether an app is showing the page. The rest of this folder is fetched only if one is.
import { signal } from "@preact/signals";

/** What a WebView's app gives the page, to be sent its messages. */
export interface Bridge {
  postMessage(json: string): void;
}

declare global {
  interface Window {
    RoundtripApp?: Bridge;
    ReactNativeWebView?: Bridge;
    webkit?: { messageHandlers?: { RoundtripApp?: Bridge } };
    RoundtripPage?: { postMessage(message: unknown): void };
  }
}

/** The gateway's policy lets only the configured origins do that. */
export const isFramed = parent !== window;

export const bridge =
  window.RoundtripApp ??
  window.webkit?.messageHandlers?.RoundtripApp ??
  // Every React Native browser has this object, a messenger's too, so the app must say so.
  (navigator.userAgent.includes("RoundtripApp") ? window.ReactNativeWebView : undefined);

export const isEmbedded = isFramed || !!bridge;

/** The player's latest wish to go back to the app. */
export const exit = signal<{ reason: "button" | "gave-up" } | undefined>(undefined);
