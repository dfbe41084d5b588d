import { PROVIDER_TIMEOUT_MS } from "@roundtrip/client";

/** Hands the session the tokens that the app sends, whether they were asked for or not. */
export class AppTokens {
  private unused?: string;
  private deliver?: (token: string) => void;

  constructor(private readonly ask: () => void) {}

  /** The session's token provider. The session gives up on a wait, and calls it again. */
  readonly provide = (): string | Promise<string> => {
    const token = this.unused;
    this.unused = undefined;
    return (
      token ??
      new Promise((resolve) => {
        this.deliver = resolve;
        setTimeout(() => {
          if (this.deliver === resolve) this.deliver = undefined;
        }, PROVIDER_TIMEOUT_MS);
        this.ask();
      })
    );
  };

  /** False if nobody was waiting for it. Then the next `provide` returns it. */
  receive(token: string): boolean {
    const { deliver } = this;
    this.deliver = undefined;
    if (deliver) deliver(token);
    else this.unused = token;
    return !!deliver;
  }
}
