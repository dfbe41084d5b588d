// How long to wait before trying again. Every wait is random, so clients do not return together.
import type { Refusal } from "./gen/roundtrip/v1/refusal_pb.js";

const FIRST_MS = 500;
const MAX_MS = 5000;
const MAX_RETRY_AFTER_MS = 3600000;

/** The wait after this many earlier failures in a row. */
export function backoffMs(failures: number): number {
  if (!failures) return Math.random() * FIRST_MS;
  return Math.min(MAX_MS, FIRST_MS * 2 ** failures) * (0.5 + Math.random() / 2);
}

/** The wait that a refusal asks for, and up to half as long again. 0 if it asks for none. */
export function retryAfterMs(refusal: Refusal): number {
  return Math.min(refusal.retryAfterMs, MAX_RETRY_AFTER_MS) * (1 + Math.random() / 2);
}
