// Waiting for a review, which is worked out when it is first asked for.
import { retryAfterMs } from "./backoff.js";
import type { GetReviewResponse } from "./gen/roundtrip/v1/gateway_pb.js";
import { RefusalCode } from "./gen/roundtrip/v1/refusal_pb.js";
import type { Review } from "./gen/roundtrip/v1/review_pb.js";
import { isRefused, Refused, unavailable } from "./refused.js";

const MAX_WAIT_MS = 600000;

/** Repeats the call while the review is not ready, for up to ten minutes. */
export async function readReview(call: () => Promise<GetReviewResponse>): Promise<Review> {
  const deadline = performance.now() + MAX_WAIT_MS;
  for (;;) {
    try {
      const { review } = await call();
      if (!review) throw new Refused(unavailable());
      return review;
    } catch (error) {
      if (!isRefused(error, RefusalCode.REVIEW_NOT_READY) || performance.now() > deadline) {
        throw error;
      }
      await new Promise<void>((resolve) => setTimeout(resolve, retryAfterMs(error.refusal)));
    }
  }
}
