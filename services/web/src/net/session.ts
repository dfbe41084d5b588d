// The client package's session, as signals, for the browser's guest or an app's user.
import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import { batch, signal } from "@preact/signals";
import {
  Account,
  isInvalidToken,
  Session,
  type Status,
  type StreamMessage,
  type TokenProvider,
} from "@roundtrip/client";
import type { PlayResponse_Welcome } from "#v1/gateway";
import type { Place } from "#v1/matchmaking";
import type { Refusal } from "#v1/refusal";
import type { Player } from "#v1/table";
import { onSavedElsewhere, save } from "../storage";
import { type SignedIn, StoredGuest } from "./stored-guest";

type Listener = (kind: StreamMessage) => void;

class PageSession {
  readonly player = signal<Player | undefined>(undefined);
  readonly welcome = signal<PlayResponse_Welcome | undefined>(undefined);
  /** Unset until it is known. */
  readonly place = signal<Place | undefined>(undefined);
  readonly online = signal(false);
  /** Why the service refused the session. Cleared by the next `welcome`. */
  readonly refusal = signal<Refusal | undefined>(undefined);
  /** Set from when a reply is late until any message comes, by `performance.now()`. */
  readonly silentAt = signal<number | undefined>(undefined);
  /** The guest's token is revoked. Nothing signs in again until the player says so. */
  readonly revoked = signal(false);
  private account?: Account;
  private renaming?: Promise<unknown>;
  private readonly listeners = new Set<Listener>();
  private readonly guest = new StoredGuest((...call) => this.session.callWith(...call), {
    onSaved: (player) => {
      this.player.value = player;
      this.revoked.value = false;
    },
    onRevoked: () => {
      this.player.value = this.place.value = undefined;
      this.revoked.value = true;
      save("room", "");
    },
  });
  private readonly session: Session = new Session(location.origin, {
    credentials: () => this.account ?? this.guest,
    onStatus: (status) => batch(() => this.onStatus(status)),
    onMessage: (kind) => {
      if (kind.case === "place") this.place.value = kind.value;
      for (const listener of [...this.listeners]) listener(kind);
    },
    onOtherPlayer: (why) => {
      if (!this.account) return;
      // All that the page holds, its path too, is the last user's.
      this.session.stop(why);
      location.replace("/");
    },
  });
  /** Commands and lines of chat, each sent again after a reconnection until it is answered. */
  readonly outbox = this.session.outbox;

  /** With a provider the player is an app's user, and the browser's guest is left alone. */
  start(provider?: TokenProvider): void {
    if (provider) this.account = new Account(provider);
    else onSavedElsewhere("player", () => this.session.reconnect());
    this.session.start();
  }

  get isAccount(): boolean {
    return !!this.account;
  }

  /** Asks for a new token now, rather than at half of the present one's life. */
  renewToken(): void {
    this.session.renewToken();
  }

  /** Subscribes to the Play stream. Each new stream begins with `welcome`. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  follow(roomId: string): void {
    this.session.follow(roomId);
  }

  /** A call that needs no token. It fails with `Refused`. */
  callAnonymous<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    return this.session.callWith("", method, input);
  }

  /** An authenticated call. It fails with `Refused`. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    await this.renaming;
    return this.session.call(method, input);
  }

  /** A call with a guest's stored token, whatever has become of it. */
  callAsStored<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    if (this.account) return this.call(method, input);
    return this.session.callWith(this.guest.token, method, input);
  }

  createGuest(): Promise<SignedIn> {
    return this.guest.create();
  }

  async signOutElsewhere(): Promise<void> {
    await this.renaming;
    await this.session.signIn();
    await this.guest.signOutElsewhere();
  }

  /** Calls that are made meanwhile wait for the new name. */
  rename(nickname: string): Promise<void> {
    const renamed = Promise.all([this.renaming, this.session.signIn()])
      .then(() => this.guest.rename(nickname))
      .then(() => this.session.useToken());
    this.renaming = renamed.catch(() => {});
    return renamed;
  }

  /** Signs in as the guest who owns this token. */
  switchGuest(guest: SignedIn): void {
    this.guest.save(guest);
    this.place.value = undefined;
    this.session.reconnect();
    this.session.useToken();
  }

  /** An address of this site that works on other devices too. */
  link(path: string): string {
    return (this.welcome.value?.publicUrl || location.origin).replace(/\/$/, "") + path;
  }

  private onStatus({ online, welcome, refusal, silentAt }: Status): void {
    if (welcome !== this.welcome.peek()) this.player.value = welcome?.player;
    this.welcome.value = welcome;
    this.online.value = online;
    this.silentAt.value = silentAt;
    // A guest's invalid token is replaced, or shown as `revoked`.
    if (this.account || !refusal || !isInvalidToken(refusal)) this.refusal.value = refusal;
  }
}

export const session = new PageSession();
