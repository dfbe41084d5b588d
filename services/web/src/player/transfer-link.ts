// The old browser's side of a transfer: creates the link, and signs out once it is redeemed.
import { signal } from "@preact/signals";
import { Refused } from "@roundtrip/client";
import { GatewayService } from "#v1/gateway";
import { clearGuestCookie, saveGuestCookie } from "../net/guest-cookie";
import { session } from "../net/session";
import { redirect } from "../router";
import { load, onSavedElsewhere, save } from "../storage";

const POLL_MS = 2000;
const { createTransfer, getTransfer } = GatewayService.method;

export interface TransferLink {
  secret: string;
  /** By `Date.now()`, since it outlasts the page. */
  expiresAt: number;
  /** After this time even a last-moment redemption has been stored, so "unused" is final. */
  settledAt: number;
}

/** The link that this browser has made. */
export const transferLink = signal(load<TransferLink | null>("transfer", null));
/** This browser's guest has moved to another. */
export const hasMoved = signal(false);

export async function createTransferLink(): Promise<void> {
  const { secret, validMs } = await session.call(createTransfer, {});
  saveTransferLink({
    secret,
    expiresAt: Date.now() + validMs,
    settledAt: Date.now() + 2 * validMs,
  });
  hasMoved.value = false;
  // Or a browser that later loses its storage would bring the moved guest back from the cookie.
  await saveGuestCookie();
}

export function clearTransferLink(): void {
  saveTransferLink(null);
}

export function startTransferPolling(): void {
  const reload = () => {
    transferLink.value = load("transfer", null);
  };
  onSavedElsewhere("transfer", reload);
  // Signing in may have restored a link from the cookie.
  session.listen((kind) => kind.case === "welcome" && reload());
  const poll = async () => {
    try {
      if (session.online.peek() || session.revoked.peek()) await signOutIfMoved();
    } catch (error) {
      // The next poll retries.
      if (!(error instanceof Refused)) throw error;
    }
    setTimeout(poll, POLL_MS);
  };
  void poll();
}

async function signOutIfMoved(): Promise<void> {
  const link = transferLink.peek();
  if (!link) return;
  const isCurrent = () => transferLink.peek()?.secret === link.secret;
  // A revoked token's link can no longer be redeemed.
  const isSettled = Date.now() > link.settledAt || session.revoked.peek();
  if (!(await session.callAsStored(getTransfer, { secret: link.secret })).redeemed) {
    if (isSettled && isCurrent()) clearTransferLink();
    return;
  }
  const newGuest = await session.createGuest();
  if (!isCurrent()) return;
  clearTransferLink();
  hasMoved.value = true;
  void clearGuestCookie();
  session.switchGuest(newGuest);
  redirect("/transfer");
}

function saveTransferLink(link: TransferLink | null): void {
  save("transfer", link);
  transferLink.value = link;
}
