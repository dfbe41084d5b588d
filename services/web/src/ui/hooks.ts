import { useEffect, useReducer, useState } from "preact/hooks";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { isRefused, Refused } from "../net/socket";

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

/** What `fetch` brings, fetched again when `key` changes, and until the service is available. */
export function useFetched<T>(fetch: () => Promise<T>, key = ""): Fetched<T> {
  const [fetched, setFetched] = useState<Fetched<T> & { key?: string }>({});
  useEffect(() => {
    let wanted = true;
    const run = async () => {
      try {
        const value = await fetch();
        if (wanted) setFetched({ key, value });
      } catch (error) {
        if (!(error instanceof Refused)) throw error;
        if (wanted) setFetched({ key, refusal: error.refusal });
        if (isRefused(error, RefusalCode.UNAVAILABLE)) setTimeout(() => wanted && run(), RETRY_MS);
      }
    };
    void run();
    return () => {
      wanted = false;
    };
  }, [key]);
  return fetched.key === key ? fetched : {};
}
