// The player's session: the guest token, the Play stream's handshake, and authenticated calls.
import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { GatewayService, type PlayResponse, type PlayResponse_Welcome } from "#v1/gateway";
import type { Place } from "#v1/matchmaking";
import { type Refusal, RefusalCode } from "#v1/refusal";
import type { Player } from "#v1/table";
import { randomNickname } from "../i18n/nickname";
import { load, onSavedElsewhere, save } from "../storage";
import { backoffMs, retryAfterMs } from "./backoff";
import { restoreFromGuestCookie, saveGuestCookie } from "./guest-cookie";
import { newId } from "./ids";
import { isRefused, Refused, type Request, Socket } from "./socket";

const INVALID_TOKEN_CODES = [RefusalCode.BAD_TOKEN, RefusalCode.TOKEN_EXPIRED];
const DAY_S = 86400;
const { createGuest, renewGuest, signOutElsewhere } = GatewayService.method;

type Listener = (kind: PlayResponse["kind"]) => void;

class Session {
  readonly player = signal<Player | undefined>(undefined);
  readonly welcome = signal<PlayResponse_Welcome | undefined>(undefined);
  /** Unset until it is known. */
  readonly place = signal<Place | undefined>(undefined);
  readonly online = signal(false);
  /** Why the service refused the session. Cleared by the next `welcome`. */
  readonly refusal = signal<Refusal | undefined>(undefined);
  /** The guest's token is revoked. Nothing signs in again until the player says so. */
  readonly revoked = signal(false);
  private roomId = "";
  private helloRoomId = "";
  private renewalTimer = 0;
  private retryTimer = 0;
  private signInFailures = 0;
  /** Nothing has come of the last `follow` yet. */
  private awaitsRoom = false;
  private signingIn?: Promise<unknown>;
  private readonly listeners = new Set<Listener>();
  private readonly socket = new Socket({
    onOpen: () => void this.greet(),
    onMessage: ({ kind }) => this.onMessage(kind),
    onClose: () => {
      clearTimeout(this.retryTimer);
      this.online.value = false;
    },
  });
  readonly silentAt = this.socket.silentAt;

  start(): void {
    onSavedElsewhere("player", () => this.socket.reconnect());
    this.socket.start();
  }

  /** Subscribes to the Play stream. Each new stream begins with `welcome`. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Dropped while offline: send it again after the next `welcome`. */
  send(request: Request): void {
    if (this.online.peek()) this.socket.send(request);
  }

  follow(roomId: string): void {
    this.roomId = roomId;
    this.awaitsRoom = true;
    this.send({ case: "follow", value: { roomId } });
  }

  /** A call that needs no token. It fails with `Refused`. */
  callAnonymous<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    return this.socket.call(method, input);
  }

  /** An authenticated call. It fails with `Refused`. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    await this.signIn();
    return this.callAsStored(method, input);
  }

  /** A call with the stored token, whatever has become of it. */
  callAsStored<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    return this.socket.call(method, input, load("token", ""));
  }

  async createGuest() {
    return this.socket.call(createGuest, { nickname: await randomNickname() });
  }

  /** The request's id is stored: with it any tab gets the new token, even if the reply is lost. */
  async signOutElsewhere(): Promise<void> {
    await this.signIn();
    if (!load("signOutPending", false)) save("signOut", newId());
    save("signOutPending", true);
    await this.sendSignOut();
  }

  /** Calls that are made meanwhile wait for the new name. */
  rename(nickname: string): Promise<void> {
    const before = this.signIn();
    const renamed = before.then(() => this.renew(nickname));
    this.signingIn = renamed.catch(() => before);
    return renamed;
  }

  /** Signs in as the guest who owns this token. */
  switchGuest(guest: { token: string; player?: Player }): void {
    this.saveGuest(guest);
    this.place.value = undefined;
    this.signingIn = Promise.resolve();
    this.socket.reconnect();
  }

  /** An address of this site that works on other devices too. */
  link(path: string): string {
    return (this.welcome.value?.publicUrl || location.origin).replace(/\/$/, "") + path;
  }

  private signIn(): Promise<unknown> {
    this.signingIn ??= this.ensureToken();
    return this.signingIn.catch((error) => {
      this.signingIn = undefined;
      throw error;
    });
  }

  private async ensureToken(): Promise<void> {
    if (!load("token", "")) await restoreFromGuestCookie();
    if (load("token", "")) {
      try {
        return await this.renew("");
      } catch (error) {
        if (isRevoked(error)) return this.repeatSignOut(error);
        if (isRefused(error, RefusalCode.BANNED)) throw error;
        if (!isRefused(error, ...INVALID_TOKEN_CODES)) return;
      }
    }
    const stale = load("token", "");
    const guest = await this.createGuest();
    // Another tab may have been quicker, and both must be one player.
    if (load("token", "") === stale) this.saveGuest(guest);
  }

  private async sendSignOut(): Promise<void> {
    this.saveGuest(await this.callAsStored(signOutElsewhere, { requestId: load("signOut", "") }));
    save("signOutPending", false);
  }

  private async repeatSignOut(revoked: unknown): Promise<void> {
    try {
      if (!load("signOut", "")) throw revoked;
      await this.sendSignOut();
    } catch (error) {
      if (isRevoked(error)) {
        this.player.value = this.place.value = undefined;
        this.revoked.value = true;
        save("room", "");
      }
      throw error;
    }
  }

  private async renew(nickname: string): Promise<void> {
    this.saveGuest(await this.callAsStored(renewGuest, { nickname }));
    if (this.online.peek()) this.sendHello();
  }

  private saveGuest({ token, player }: { token: string; player?: Player }): void {
    save("token", token);
    save("player", player?.id);
    this.player.value = player;
    this.revoked.value = false;
    void saveGuestCookie();
  }

  /** If signing in is refused the socket stays open, for the calls that need no token. */
  private async greet(): Promise<void> {
    try {
      await this.signIn();
      this.signInFailures = 0;
      this.sendHello();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      const { refusal } = error;
      this.noteRefusal(refusal);
      if (refusal.code === RefusalCode.GUESTS_OFF || isRevoked(error)) return;
      const waitMs = Math.max(retryAfterMs(refusal), backoffMs(this.signInFailures++));
      this.retryIn(waitMs, () => this.greet());
    }
  }

  private sendHello(): void {
    this.helloRoomId = this.roomId;
    this.socket.send({ case: "hello", value: { token: load("token", ""), roomId: this.roomId } });
  }

  private onMessage(kind: PlayResponse["kind"]): void {
    if (kind.case === "welcome") this.onWelcome(kind.value);
    if (kind.case === "place") this.place.value = kind.value;
    if (kind.case === "goodbye") this.onGoodbye(kind.value);
    if (kind.case === "update" && kind.value.roomId === this.roomId) this.awaitsRoom = false;
    if (kind.case === "refusal" && this.awaitsRoom) this.followAgain(kind.value);
    if (kind.case === "unfollowed" && kind.value.refusal) this.followAgain(kind.value.refusal);
    for (const listener of [...this.listeners]) listener(kind);
  }

  private onWelcome(welcome: PlayResponse_Welcome): void {
    this.welcome.value = welcome;
    this.player.value = welcome.player;
    this.refusal.value = undefined;
    this.online.value = true;
    if (this.roomId !== this.helloRoomId) this.follow(this.roomId);
    clearTimeout(this.renewalTimer);
    const renewInMs = Math.max(1, Math.min(DAY_S, welcome.tokenValidSeconds / 2)) * 1000;
    // If this fails, the stream ends when its token does, and the next one signs in afresh.
    this.renewalTimer = setTimeout(() => this.renew("").catch(() => {}), renewInMs);
  }

  private followAgain(refusal: Refusal): void {
    const waitMs = retryAfterMs(refusal);
    if (waitMs) this.retryIn(waitMs, () => this.follow(this.roomId));
  }

  private retryIn(ms: number, action: () => void): void {
    clearTimeout(this.retryTimer);
    this.retryTimer = setTimeout(action, ms);
  }

  private noteRefusal(refusal: Refusal): void {
    // Signing in again finds the ban, and so keeps a socket open for the calls that still work.
    if (refusal.code === RefusalCode.BANNED) this.signingIn = undefined;
    if (INVALID_TOKEN_CODES.includes(refusal.code)) this.signingIn = undefined;
    else if (refusal.code !== RefusalCode.UNAVAILABLE) this.refusal.value = refusal;
  }

  private onGoodbye(refusal: Refusal): void {
    this.noteRefusal(refusal);
    // This tab was evicted by newer ones, and reconnecting would only evict another.
    if (refusal.arguments.limit === "max_connections_per_player") this.socket.suspend();
    else this.socket.retry(retryAfterMs(refusal));
  }
}

function isRevoked(error: unknown): boolean {
  const refusal = error instanceof Refused ? error.refusal : undefined;
  return refusal?.code === RefusalCode.BAD_TOKEN && refusal.arguments.reason === "revoked";
}

export const session = new Session();
