import { useEffect, useRef, useState } from "preact/hooks";
import { MatchmakingService } from "#v1/matchmaking";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { session } from "../net/session";
import { Refused } from "../net/socket";
import { redirect } from "../router";
import { Button } from "../ui/button";
import { DeadEnd, Frame, Waiting } from "../ui/frame";
import { Nickname } from "../ui/nickname";
import { Token } from "../ui/token";
import { explain, t } from "../words/template";
import { LobbyScreen } from "./lobby";

export async function join(code: string): Promise<void> {
  const { place } = await session.call(MatchmakingService.method.joinLobby, { code });
  if (place?.kind.case === "lobby") redirect(`/r/${place.kind.value.code}`);
}

/** A lobby's address: the lobby for its members, and its door for everyone else. */
export function Invitation({ code }: { code: string }) {
  const place = session.place.value;
  const lobby = place?.kind.case === "lobby" ? place.kind.value : undefined;
  const wasIn = useRef("");
  if (!place || place.kind.case === "room") return <Waiting />;
  if (lobby?.code === code) {
    wasIn.current = code;
    return <LobbyScreen lobby={lobby} />;
  }
  return wasIn.current === code ? <DeadEnd text={t("lobby.out")} /> : <Door code={code} />;
}

/** It takes a tap to sit down, since some messengers run a page's script for their preview. */
function Door({ code }: { code: string }) {
  const [refusal, setRefusal] = useState<Refusal>();
  useEffect(() => setRefusal(undefined), [code]);
  const enter = () =>
    join(location.origin + location.pathname).catch((error) => {
      if (!(error instanceof Refused)) throw error;
      setRefusal(error.refusal);
    });
  const begun = refusal?.code === RefusalCode.ALREADY_STARTED && refusal.arguments.room_id;
  return (
    <Frame class="narrow">
      <section class="paper stack door">
        <div class="parade">
          {[1, 2, 3, 4].map((seat) => (
            <Token key={seat} seat={seat} />
          ))}
        </div>
        <h1>{t("door.title")}</h1>
        <Nickname />
        <div role="alert">{refusal && <p class="warning">{explain(refusal)}</p>}</div>
        {begun ? (
          <a class="button primary" href={`/watch/${begun}`}>
            {t("door.watch")}
          </a>
        ) : (
          <Button look="primary" onPress={enter}>
            {t("door.join")}
          </Button>
        )}
        <a class="button quiet" href="/">
          {t("back.home")}
        </a>
      </section>
    </Frame>
  );
}
