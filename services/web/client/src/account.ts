// The token of an app's own user, which only the app can renew.
import { Refused, unavailable } from "./refused.js";
import type { Credentials } from "./session.js";

export const PROVIDER_TIMEOUT_MS = 15000;

/** Only its shape, which is enough to tell a token from an error page. */
export function isJwt(text: string): boolean {
  return /^[\w-]+\.[\w-]+\.[\w-]+$/.test(text);
}

/** Gives a fresh token each time. If it fails, gives no JWT or takes over 15 s, it is asked again. */
export type TokenProvider = () => Promise<string> | string;

export class Account implements Credentials {
  token = "";

  constructor(private readonly provider: TokenProvider) {}

  async renew(): Promise<void> {
    let timer: number | undefined;
    const timeout = new Promise<never>((_, reject) => {
      timer = setTimeout(
        () => reject(new Error("The token provider timed out.")),
        PROVIDER_TIMEOUT_MS,
      );
    });
    try {
      const token = await Promise.race([this.provider(), timeout]);
      if (typeof token !== "string" || !isJwt(token.trim())) {
        throw new TypeError("The token provider must give a JWT, as a string.");
      }
      this.token = token.trim();
    } catch (error) {
      throw new Refused(unavailable(), error);
    } finally {
      clearTimeout(timer);
    }
  }
}
