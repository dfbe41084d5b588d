// localStorage, with an in-memory fallback for the messengers' browsers that refuse it.
import { effect, type Signal, signal } from "@preact/signals";

const PREFIX = "roundtrip.";
const unstored = new Map<string, unknown>();

export function load<T>(key: string, fallback: T): T {
  if (unstored.has(key)) return unstored.get(key) as T;
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

export function save(key: string, value: unknown): void {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, value);
  }
}

/** A signal that is persisted under `key`, and the same in every tab. */
export function stored<T>(key: string, fallback: T): Signal<T> {
  const value = signal(load(key, fallback));
  effect(() => save(key, value.value));
  onSavedElsewhere(key, () => {
    value.value = load(key, fallback);
  });
  return value;
}

/** Calls `listener` when another tab saves `key`. */
export function onSavedElsewhere(key: string, listener: () => void): void {
  addEventListener("storage", (event) => {
    if (event.key === PREFIX + key) listener();
  });
}
