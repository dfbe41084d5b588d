import { signal } from "@preact/signals";
import { Refused } from "../net/socket";
import { explain } from "../words/template";

const SHOWN_MS = 4500;

const message = signal("");
let timer = 0;

export function toast(text: string): void {
  message.value = text;
  clearTimeout(timer);
  timer = setTimeout(() => {
    message.value = "";
  }, SHOWN_MS);
}

/** The outcome of a call; if it is refused, nothing, and the player is told why. */
export async function attempt<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    toast(explain(error.refusal));
    return undefined;
  }
}

export function Toast() {
  return (
    <div class="toast" role="alert">
      {message.value && <p>{message.value}</p>}
    </div>
  );
}
