// A guest's token, which the gateway issues and renews.
import type {
  DescMessage,
  DescMethodUnary,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { GatewayService } from "./gen/roundtrip/v1/gateway_pb.js";
import type { Credentials, Session } from "./session.js";

const { createGuest, renewGuest, signOutElsewhere, linkAccount, redeemTransfer, deleteOwnData } =
  GatewayService.method;
const GIVE_TOKEN: unknown[] = [renewGuest, signOutElsewhere];
const MAY_REVOKE_TOKEN: unknown[] = [linkAccount, redeemTransfer, deleteOwnData];

export function changesToken(method: DescMethodUnary): boolean {
  return GIVE_TOKEN.includes(method) || MAY_REVOKE_TOKEN.includes(method);
}

export class Guest implements Credentials {
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(
    public token: string,
    private readonly session: () => Session,
    private readonly options: { nickname?: string; onToken?(token: string): void },
  ) {}

  async renew(): Promise<void> {
    if (this.token) await this.change(renewGuest, {});
    else
      this.keep(
        await this.session().callWith("", createGuest, { nickname: this.options.nickname }),
      );
  }

  /** One at a time, since a stream can learn that its token is revoked before the call returns. */
  change<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ): Promise<MessageShape<O>> {
    const changed = this.lastChange.then(async () => {
      const response = await this.session().callWith(this.token, method, input);
      if (GIVE_TOKEN.includes(method)) this.keep(response as unknown as { token: string });
      return response;
    });
    this.lastChange = changed.catch(() => {});
    return changed;
  }

  private keep({ token }: { token: string }): void {
    this.token = token;
    this.options.onToken?.(token);
  }
}
