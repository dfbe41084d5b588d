// The new browser's side of a transfer.

import { isRefused, newId } from "@roundtrip/client";
import { GatewayService } from "#v1/gateway";
import { RefusalCode } from "#v1/refusal";
import { session } from "../net/session";
import { load, save } from "../storage";

/** A try that failed may have revoked the old token, and only its id gets the new one. */
export async function redeemTransfer(secret: string) {
  const requestId = pendingIds().get(secret) ?? newId();
  save("redemptions", [...pendingIds().set(secret, requestId)]);
  try {
    const request = { secret, requestId };
    const guest = await session.callAnonymous(GatewayService.method.redeemTransfer, request);
    forget(secret);
    return guest;
  } catch (error) {
    if (isRefused(error, RefusalCode.BAD_TRANSFER)) forget(secret);
    throw error;
  }
}

/** By secret. They are stored, so a reload or another tab repeats the same request. */
function pendingIds(): Map<string, string> {
  return new Map(load<[string, string][]>("redemptions", []));
}

function forget(secret: string): void {
  const ids = pendingIds();
  ids.delete(secret);
  save("redemptions", [...ids]);
}
