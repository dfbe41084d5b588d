// The old browser's half of a transfer: it makes the link, and signs out once that has been used.
import { signal } from "@preact/signals";
import { GatewayService } from "#v1/gateway";
import { session } from "../net/session";
import { Refused } from "../net/socket";
import { redirect } from "../router";
import { load, onSavedElsewhere, save } from "../storage";

const ASK_EVERY_MS = 2000;
const { createGuest, createTransfer, getTransfer } = GatewayService.method;

export interface Offer {
  secret: string;
  /** By `Date.now()`, since it outlasts the page. */
  expiresAt: number;
  /** By then even a use at the last moment is on record, so a link that is unused stays so. */
  settledAt: number;
}

/** The link that this browser has made. */
export const offer = signal(load<Offer | null>("transfer", null));
/** This browser's guest has moved to another. */
export const hasMoved = signal(false);

export async function makeOffer(): Promise<void> {
  const { secret, validMs } = await session.call(createTransfer, {});
  keep({ secret, expiresAt: Date.now() + validMs, settledAt: Date.now() + 2 * validMs });
  hasMoved.value = false;
}

export function forgetOffer(): void {
  keep(null);
}

export function startHandover(): void {
  onSavedElsewhere("transfer", () => {
    offer.value = load("transfer", null);
  });
  const watch = async () => {
    try {
      if (session.online.peek()) await signOutIfMoved();
    } catch (error) {
      // The next round asks again.
      if (!(error instanceof Refused)) throw error;
    }
    setTimeout(watch, ASK_EVERY_MS);
  };
  void watch();
}

async function signOutIfMoved(): Promise<void> {
  const made = offer.peek();
  if (!made) return;
  const isSettled = Date.now() > made.settledAt;
  if (!(await session.call(getTransfer, { secret: made.secret })).redeemed) {
    if (isSettled && offer.peek() === made) forgetOffer();
    return;
  }
  const newcomer = await session.ask(createGuest, {});
  if (offer.peek() !== made) return;
  forgetOffer();
  hasMoved.value = true;
  session.adopt(newcomer);
  redirect("/transfer");
}

function keep(made: Offer | null): void {
  save("transfer", made);
  offer.value = made;
}
