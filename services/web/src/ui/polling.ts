import { useEffect, useRef, useState } from "preact/hooks";
import type { Refusal } from "#v1/refusal";
import { type Fetched, useFetched } from "./hooks";

const INTERVAL_MS = 4000;

/** Fetches again every few seconds while the tab is shown, and keeps the last result meanwhile. */
export function usePolled<T>(
  fetch: () => Promise<T>,
  isFinal: (refusal: Refusal) => boolean = () => false,
): Fetched<T> {
  const [count, setCount] = useState(0);
  const { value, refusal } = useFetched(fetch, String(count));
  const latest = useRef<Fetched<T>>({});
  if (value || refusal) latest.current = { value: value ?? latest.current.value, refusal };
  useEffect(() => {
    if (refusal ? isFinal(refusal) : !value) return;
    const timer = setInterval(() => document.hidden || setCount(count + 1), INTERVAL_MS);
    return () => clearInterval(timer);
  }, [value, refusal]);
  return latest.current;
}
