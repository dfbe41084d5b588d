// The browser's guest, whose token is in storage, and so the same in every tab.
import {
  type Credentials,
  isInvalidToken,
  isRevoked,
  newId,
  Refused,
  type Session,
} from "@roundtrip/client";
import { GatewayService } from "#v1/gateway";
import { RefusalCode } from "#v1/refusal";
import type { Player } from "#v1/table";
import { randomNickname } from "../i18n/nickname";
import { load, save } from "../storage";
import { restoreFromGuestCookie, saveGuestCookie } from "./guest-cookie";

const { createGuest, renewGuest, signOutElsewhere } = GatewayService.method;

export interface SignedIn {
  token: string;
  player?: Player;
}

interface GuestListener {
  onSaved(player: Player | undefined): void;
  onRevoked(): void;
}

export class StoredGuest implements Credentials {
  constructor(
    private readonly call: Session["callWith"],
    private readonly listener: GuestListener,
  ) {}

  get token(): string {
    return load("token", "");
  }

  /** A token that cannot be renewed just now is kept, and one that is invalid is replaced. */
  async renew(): Promise<void> {
    if (!this.token) await restoreFromGuestCookie();
    if (this.token) {
      try {
        return await this.rename("");
      } catch (error) {
        if (!(error instanceof Refused) || error.code === RefusalCode.BANNED) throw error;
        if (isRevoked(error.refusal)) return this.repeatSignOut(error);
        if (!isInvalidToken(error.refusal)) return;
      }
    }
    const stale = this.token;
    const guest = await this.create();
    // Another tab may have been quicker, and both must be one player.
    if (this.token === stale) this.save(guest);
  }

  /** Makes a guest, and does not save it. */
  async create(): Promise<SignedIn> {
    return this.call("", createGuest, { nickname: await randomNickname() });
  }

  async rename(nickname: string): Promise<void> {
    this.save(await this.call(this.token, renewGuest, { nickname }));
  }

  /** The request's id is stored: with it any tab gets the new token, even if the reply is lost. */
  signOutElsewhere(): Promise<void> {
    if (!load("signOutPending", false)) save("signOut", newId());
    save("signOutPending", true);
    return this.sendSignOut();
  }

  save({ token, player }: SignedIn): void {
    save("token", token);
    save("player", player?.id);
    this.listener.onSaved(player);
    void saveGuestCookie();
  }

  private async sendSignOut(): Promise<void> {
    this.save(await this.call(this.token, signOutElsewhere, { requestId: load("signOut", "") }));
    save("signOutPending", false);
  }

  private async repeatSignOut(revoked: Refused): Promise<void> {
    try {
      if (!load("signOut", "")) throw revoked;
      await this.sendSignOut();
    } catch (error) {
      if (error instanceof Refused && isRevoked(error.refusal)) this.listener.onRevoked();
      throw error;
    }
  }
}
