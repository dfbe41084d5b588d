import { signal } from "@preact/signals";
import { Refused } from "@roundtrip/client";
import { useEffect, useState } from "preact/hooks";
import { type Lobby, MatchmakingService } from "#v1/matchmaking";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { GAMES } from "../games/registry";
import { localName } from "../i18n/language";
import { bidiIsolate, describeRefusal, hasKey, t } from "../i18n/template";
import { useGameInfos } from "../matchmaking/game-picker";
import { OptionSummary } from "../matchmaking/options";
import { placePath } from "../navigation";
import { session } from "../net/session";
import { navigate, redirect } from "../router";
import { load, save } from "../storage";
import { Layout, LoadingScreen, MessageScreen } from "../ui/layout";
import { Nickname } from "../ui/nickname";
import { BotTag, nameAtSeat, occupantName } from "../ui/occupant";
import { usePolled } from "../ui/polling";
import { Token } from "../ui/token";
import { JoinButton } from "./join-button";
import { LobbyScreen } from "./lobby";
import "./invitation.css";

const { getInvitation, joinLobby, withdraw } = MatchmakingService.method;
const { ALREADY_STARTED, BAD_CODE, REMOVED_BY_HOST, ROOM_GONE, TOO_FAST } = RefusalCode;

const isLeaving = signal(false);

export async function join(code: string): Promise<void> {
  const { place } = await session.call(joinLobby, { code });
  if (place?.kind.case === "lobby") redirect(`/r/${place.kind.value.code}`);
}

export async function leaveLobby(): Promise<void> {
  isLeaving.value = true;
  try {
    session.place.value = (await session.call(withdraw, {})).place;
    save("lobby", "");
    navigate("/");
  } finally {
    isLeaving.value = false;
  }
}

/** Why a lobby went, if the refusal says. */
export function describeClosing({ code, arguments: { reason } }: Refusal): string {
  const key = `invitation.closed.${reason}`;
  return code === ROOM_GONE && hasKey(key) ? t(key) : "";
}

/** A lobby's URL: the lobby for its members, and an invitation for everyone else. */
export function Invitation({ code }: { code: string }) {
  const place = session.place.value;
  const lobby = place?.kind.case === "lobby" ? place.kind.value : undefined;
  useEffect(() => {
    if (lobby) save("lobby", lobby.code);
  }, [lobby?.code]);
  if (lobby?.code === code) return <LobbyScreen lobby={lobby} />;
  if (!place) return <LoadingScreen refusal={session.refusal.value} />;
  const wasMember = load("lobby", "") === code;
  if ((place.kind.case === "room" && wasMember) || isLeaving.value) return <LoadingScreen />;
  return <Preview key={code} wasMember={wasMember} />;
}

function isFinal({ code }: Refusal): boolean {
  return [BAD_CODE, ROOM_GONE, REMOVED_BY_HOST].includes(code);
}

/** Joining needs a tap, since some messengers run a page's script for their preview. */
function Preview({ wasMember }: { wasMember: boolean }) {
  const code = location.origin + location.pathname;
  const preview = usePolled(() => session.call(getInvitation, { code }), isFinal);
  const [joinRefusal, setJoinRefusal] = useState<Refusal>();
  useEffect(() => setJoinRefusal(undefined), [preview.value]);
  const refusal = joinRefusal ?? preview.value?.refusal;
  const begun = refusal?.code === ALREADY_STARTED && refusal.arguments.room_id;
  const isOwnGame = placePath() === `/play/${begun}`;
  useEffect(() => {
    if (isOwnGame) redirect(placePath());
  }, [isOwnGame]);
  const final = [preview.refusal, joinRefusal].find((each) => each && isFinal(each));
  if (final) return <Closed refusal={final} wasMember={wasMember} />;
  if (!preview.value && (!preview.refusal || preview.refusal.code === TOO_FAST))
    return <LoadingScreen refusal={preview.refusal} />;
  const enter = () =>
    join(code).catch((error) => {
      if (!(error instanceof Refused)) throw error;
      setJoinRefusal(error.refusal);
    });
  const lobby = preview.value?.lobby;
  return (
    <Layout class="narrow">
      <section class="paper stack invitation">
        {lobby ? <LobbySummary lobby={lobby} /> : <h1>{t("invitation.title")}</h1>}
        {wasMember && !begun && <p class="muted-text">{t("invitation.seat_freed")}</p>}
        {!begun && <Nickname />}
        <div role="alert">{refusal && <p class="warning">{describeRefusal(refusal)}</p>}</div>
        {begun ? (
          <a class="button primary" href={`/watch/${begun}`}>
            {t("invitation.watch")}
          </a>
        ) : (
          <JoinButton disabled={!!preview.value?.refusal} join={enter} />
        )}
      </section>
      <a class="button quiet" href="/">
        {t("back.home")}
      </a>
    </Layout>
  );
}

function LobbySummary({ lobby: { hostId, members, roomId, rules } }: { lobby: Lobby }) {
  const info = useGameInfos()(rules?.game);
  const Cover = GAMES[rules?.game ?? ""]?.Cover;
  const occupants = members.map(({ occupant }) => occupant);
  const host = bidiIsolate(occupantName(members.find(({ id }) => id === hostId)?.occupant));
  return (
    <>
      <div class="cover">{Cover && <Cover />}</div>
      <h1>{t("invitation.invites", { host, game: localName(info?.name) })}</h1>
      <OptionSummary info={info} chosen={rules?.options} />
      <h2 class="muted-text">
        {t("lobby.players", { taken: members.length, seats: rules?.seats })}
      </h2>
      <ul class="chips">
        {members.map(({ id, occupant, connected }, index) => (
          <li key={id} class="row">
            <Token seat={index + 1} />
            <bdi class="name">{nameAtSeat(occupants, index + 1, roomId)}</bdi>
            {occupant?.kind.case === "bot" && <BotTag />}
            {!connected && <span class="tag">{t("lobby.offline")}</span>}
          </li>
        ))}
      </ul>
    </>
  );
}

function Closed({ refusal, wasMember }: { refusal: Refusal; wasMember: boolean }) {
  const text = describeRefusal(refusal);
  if (refusal.code === BAD_CODE)
    return <MessageScreen text={text} note={t("invitation.old_code")} />;
  if (refusal.code === REMOVED_BY_HOST && wasMember)
    return <MessageScreen text={t("lobby.out")} note={text} />;
  return <MessageScreen text={text} note={describeClosing(refusal)} />;
}
