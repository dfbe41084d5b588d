// The copy of a guest that the gateway keeps in a cookie. See guest_cookie.py.

import { Refused, unavailable } from "@roundtrip/client";
import { load, save } from "../storage";

const TIMEOUT_MS = 10000;

let lastChange: Promise<unknown> = Promise.resolve();

/** Copies the stored token, and the secret of any transfer that is under way. */
export function saveGuestCookie(): Promise<unknown> {
  return change(() =>
    request("PUT", {
      headers: { Authorization: `Bearer ${load("token", "")}` },
      body: load<{ secret: string } | null>("transfer", null)?.secret,
    }),
  );
}

export function clearGuestCookie(): Promise<unknown> {
  return change(() => request("DELETE"));
}

/** Stores the cookie's guest, if any. Throws while that is unknown, lest a new guest replace it. */
export async function restoreFromGuestCookie(): Promise<void> {
  try {
    const response = await request("POST");
    if (response.status === 429 || response.status >= 500) throw new Refused(unavailable());
    if (!response.ok || load("token", "")) return;
    // Of a guest whose token is refused, only the secret comes back.
    const refused = { token: "", transfer: response.headers.get("Roundtrip-Transfer") };
    const { token, transfer } = response.status === 200 ? await response.json() : refused;
    save("token", token);
    if (transfer) save("transfer", { secret: transfer, expiresAt: 0, settledAt: 0 });
  } catch {
    throw new Refused(unavailable());
  }
}

/** Changes go in order. One that fails is made up for at the next visit. */
function change(send: () => Promise<Response>): Promise<unknown> {
  lastChange = lastChange.then(send).catch(() => {});
  return lastChange;
}

function request(method: string, init?: RequestInit): Promise<Response> {
  return fetch("/guest", { method, signal: AbortSignal.timeout(TIMEOUT_MS), ...init });
}
