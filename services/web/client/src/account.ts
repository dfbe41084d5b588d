// The token of an app's own user, which only the app can renew.
import { Refused, unavailable } from "./refused.js";
import type { Credentials } from "./session.js";

const TIMEOUT_MS = 15000;

/** Gives a fresh token each time. If it fails or takes over 15 s, it is asked again. */
export type TokenProvider = () => Promise<string> | string;

export class Account implements Credentials {
  token = "";

  constructor(private readonly provider: TokenProvider) {}

  async renew(): Promise<void> {
    let timer: number | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new Error("The token provider timed out.")), TIMEOUT_MS);
    });
    try {
      const token = await Promise.race([this.provider(), timeout]);
      if (typeof token !== "string" || !token.trim()) {
        throw new TypeError("The token provider must give a string that is not empty.");
      }
      this.token = token.trim();
    } catch (error) {
      throw new Refused(unavailable(), error);
    } finally {
      clearTimeout(timer);
    }
  }
}
