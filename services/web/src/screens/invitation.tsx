import { useEffect, useRef, useState } from "preact/hooks";
import { MatchmakingService } from "#v1/matchmaking";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { describeRefusal, t } from "../i18n/template";
import { session } from "../net/session";
import { Refused } from "../net/socket";
import { redirect } from "../router";
import { Button } from "../ui/button";
import { Layout, LoadingScreen, MessageScreen } from "../ui/layout";
import { Nickname } from "../ui/nickname";
import { Token } from "../ui/token";
import { LobbyScreen } from "./lobby";

export async function join(code: string): Promise<void> {
  const { place } = await session.call(MatchmakingService.method.joinLobby, { code });
  if (place?.kind.case === "lobby") redirect(`/r/${place.kind.value.code}`);
}

/** A lobby's URL: the lobby for its members, and a join form for everyone else. */
export function Invitation({ code }: { code: string }) {
  const place = session.place.value;
  const lobby = place?.kind.case === "lobby" ? place.kind.value : undefined;
  const joinedCode = useRef("");
  if (!place || place.kind.case === "room") return <LoadingScreen />;
  if (lobby?.code === code) {
    joinedCode.current = code;
    return <LobbyScreen lobby={lobby} />;
  }
  return joinedCode.current === code ? (
    <MessageScreen text={t("lobby.out")} />
  ) : (
    <JoinForm code={code} />
  );
}

/** Joining needs a tap, since some messengers run a page's script for their preview. */
function JoinForm({ code }: { code: string }) {
  const [refusal, setRefusal] = useState<Refusal>();
  useEffect(() => setRefusal(undefined), [code]);
  const enter = () =>
    join(location.origin + location.pathname).catch((error) => {
      if (!(error instanceof Refused)) throw error;
      setRefusal(error.refusal);
    });
  const begun = refusal?.code === RefusalCode.ALREADY_STARTED && refusal.arguments.room_id;
  return (
    <Layout class="narrow">
      <section class="paper stack join-form">
        <div class="token-row">
          {[1, 2, 3, 4].map((seat) => (
            <Token key={seat} seat={seat} />
          ))}
        </div>
        <h1>{t("door.title")}</h1>
        <Nickname />
        <div role="alert">{refusal && <p class="warning">{describeRefusal(refusal)}</p>}</div>
        {begun ? (
          <a class="button primary" href={`/watch/${begun}`}>
            {t("door.watch")}
          </a>
        ) : (
          <Button variant="primary" onPress={enter}>
            {t("door.join")}
          </Button>
        )}
        <a class="button quiet" href="/">
          {t("back.home")}
        </a>
      </section>
    </Layout>
  );
}
