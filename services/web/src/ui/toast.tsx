import { signal } from "@preact/signals";
import { Refused } from "@roundtrip/client";
import { describeRefusal } from "../i18n/template";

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

/** The call's result. If it is refused, shows why in a toast and returns undefined. */
export async function toastOnRefusal<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    toast(describeRefusal(error.refusal));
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
