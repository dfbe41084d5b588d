import { isRefused, Refused } from "@roundtrip/client";
import { useEffect, useReducer, useState } from "preact/hooks";
import { type Refusal, RefusalCode } from "#v1/refusal";

const RETRY_MS = 2000;

/** Draws the component again several times a second, for a countdown. */
export function useTicking(): void {
  const [, tick] = useReducer((count: number, _: undefined) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || tick(undefined), 200);
    return () => clearInterval(timer);
  }, []);
}

export interface Fetched<T> {
  value?: T;
  refusal?: Refusal;
}

/** The result of `fetch`. Refetches when `key` changes or `everyMs`, and retries if unavailable. */
export function useFetched<T>(
  fetch: (signal: AbortSignal) => Promise<T>,
  key = "",
  everyMs = 0,
): Fetched<T> {
  const [fetched, setFetched] = useState<Fetched<T> & { key?: string }>({});
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    const run = async () => {
      try {
        const value = await fetch(signal);
        if (!signal.aborted) setFetched({ key, value });
        if (everyMs) setTimeout(() => signal.aborted || run(), everyMs);
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        if (!signal.aborted) setFetched({ key, refusal: error.refusal });
        const mayPass = isRefused(error, RefusalCode.UNAVAILABLE) || error.refusal.retryAfterMs;
        if (mayPass) setTimeout(() => signal.aborted || run(), RETRY_MS);
      }
    };
    void run();
    return () => stop.abort();
  }, [key]);
  return fetched.key === key ? fetched : {};
}
