// In a browser, tells the socket when the network or the tab comes and goes.
import { platform } from "./platform.js";
import type { Socket } from "./socket.js";

/** Returns the function that stops it. */
export function watchBrowser(socket: Socket): () => void {
  const { document } = platform;
  if (!document) return () => {};
  const listeners = [
    [platform, "online", () => socket.reconnect()],
    [platform, "offline", () => socket.probe()],
    [
      platform,
      "pageshow",
      (event: { persisted?: boolean }) => event.persisted && socket.reconnect(),
    ],
    [platform, "pointerdown", () => socket.isSuspended && socket.reconnect()],
    [document, "visibilitychange", () => document.hidden || socket.wake()],
  ] as const;
  for (const [source, type, listener] of listeners) source.addEventListener(type, listener);
  return () => {
    for (const [source, type, listener] of listeners) source.removeEventListener(type, listener);
  };
}
