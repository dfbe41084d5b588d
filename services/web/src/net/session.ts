// Who the player is and where: the guest's token, the Play stream's opening, and signed calls.
import type { DescMessage, DescMethodUnary, MessageInitShape } from "@bufbuild/protobuf";
import { signal } from "@preact/signals";
import { GatewayService, type PlayResponse, type PlayResponse_Welcome } from "#v1/gateway";
import type { Place } from "#v1/matchmaking";
import { type Refusal, RefusalCode } from "#v1/refusal";
import type { Player } from "#v1/table";
import { load, onSavedElsewhere, save } from "../storage";
import { drawNickname } from "../words/nickname";
import { isRefused, Refused, type Request, Socket } from "./socket";

const DEAD_TOKEN = [RefusalCode.BAD_TOKEN, RefusalCode.TOKEN_EXPIRED];
const DAY_S = 86400;
const { createGuest, renewGuest } = GatewayService.method;

type Listener = (kind: PlayResponse["kind"]) => void;

class Session {
  readonly player = signal<Player | undefined>(undefined);
  readonly welcome = signal<PlayResponse_Welcome | undefined>(undefined);
  /** Unset until it is known. */
  readonly place = signal<Place | undefined>(undefined);
  readonly online = signal(false);
  /** Why the service will not have this player, until it does. */
  readonly barred = signal<Refusal | undefined>(undefined);
  private roomId = "";
  private greetedRoomId = "";
  private renewal = 0;
  private signing?: Promise<unknown>;
  private readonly listeners = new Set<Listener>();
  private readonly socket = new Socket({
    opened: () => void this.greet(),
    heard: ({ kind }) => this.hear(kind),
    lost: () => {
      this.online.value = false;
    },
  });

  start(): void {
    onSavedElsewhere("player", () => this.socket.reconnect());
    this.socket.start();
  }

  /** Hears everything on the Play stream. Each new stream begins with `welcome`. */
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
    this.send({ case: "follow", value: { roomId } });
  }

  /** A call that needs no token. It fails with `Refused`. */
  ask<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    return this.socket.call(method, input);
  }

  /** A signed call. It fails with `Refused`. */
  async call<I extends DescMessage, O extends DescMessage>(
    method: DescMethodUnary<I, O>,
    input: MessageInitShape<I>,
  ) {
    await this.signIn();
    return this.socket.call(method, input, load("token", ""));
  }

  /** Calls that are made meanwhile wait for the new name. */
  rename(nickname: string): Promise<void> {
    const before = this.signIn();
    const renamed = before.then(() => this.renew(nickname));
    this.signing = renamed.catch(() => before);
    return renamed;
  }

  /** Becomes the player whose token this is. */
  adopt(guest: { token: string; player?: Player }): void {
    this.keep(guest);
    this.place.value = undefined;
    this.signing = Promise.resolve();
    this.socket.reconnect();
  }

  /** An address of this site that works on other devices too. */
  link(path: string): string {
    return (this.welcome.value?.publicUrl || location.origin).replace(/\/$/, "") + path;
  }

  private signIn(): Promise<unknown> {
    this.signing ??= this.findToken();
    return this.signing.catch((error) => {
      this.signing = undefined;
      throw error;
    });
  }

  private async findToken(): Promise<void> {
    if (load("token", "")) {
      try {
        return await this.renew("");
      } catch (error) {
        if (!isRefused(error, ...DEAD_TOKEN)) return;
      }
    }
    const stale = load("token", "");
    const guest = await this.socket.call(createGuest, { nickname: await drawNickname() });
    // Another tab may have been quicker, and both must be one player.
    if (load("token", "") === stale) this.keep(guest);
  }

  private async renew(nickname: string): Promise<void> {
    this.keep(await this.socket.call(renewGuest, { nickname }, load("token", "")));
    if (this.online.peek()) this.hello();
  }

  private keep({ token, player }: { token: string; player?: Player }): void {
    save("token", token);
    save("player", player?.id);
    this.player.value = player;
  }

  private async greet(): Promise<void> {
    try {
      await this.signIn();
      this.hello();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.turnedAway(error.refusal);
    }
  }

  private hello(): void {
    this.greetedRoomId = this.roomId;
    this.socket.send({ case: "hello", value: { token: load("token", ""), roomId: this.roomId } });
  }

  private hear(kind: PlayResponse["kind"]): void {
    if (kind.case === "welcome") this.welcomed(kind.value);
    if (kind.case === "place") this.place.value = kind.value;
    if (kind.case === "goodbye") this.turnedAway(kind.value);
    for (const listener of [...this.listeners]) listener(kind);
  }

  private welcomed(welcome: PlayResponse_Welcome): void {
    this.welcome.value = welcome;
    this.player.value = welcome.player;
    this.barred.value = undefined;
    this.online.value = true;
    if (this.roomId !== this.greetedRoomId) this.follow(this.roomId);
    clearTimeout(this.renewal);
    const renewInMs = Math.max(1, Math.min(DAY_S, welcome.tokenValidSeconds / 2)) * 1000;
    // If this fails, the stream ends when its token does, and the next one signs in afresh.
    this.renewal = setTimeout(() => this.renew("").catch(() => {}), renewInMs);
  }

  private turnedAway(refusal: Refusal): void {
    if (DEAD_TOKEN.includes(refusal.code)) this.signing = undefined;
    else if (refusal.code !== RefusalCode.UNAVAILABLE) this.barred.value = refusal;
    // A tab that newer ones have pushed out would only push out the next.
    if (refusal.arguments.limit === "max_connections_per_player") this.socket.rest();
    else this.socket.retry();
  }
}

export const session = new Session();
