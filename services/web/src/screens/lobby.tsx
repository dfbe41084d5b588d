import { type Lobby, type Lobby_Member, MatchmakingService } from "#v1/matchmaking";
import { Chat } from "../chat/panel";
import { newId } from "../net/ids";
import { session } from "../net/session";
import { fetchGames } from "../net/shelf";
import { go } from "../router";
import { Button } from "../ui/button";
import { Frame } from "../ui/frame";
import { useFetched } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Nickname } from "../ui/nickname";
import { BOT_LEVELS, BotTag, levelKey, occupantName } from "../ui/occupant";
import { QrCode, ShareLink } from "../ui/share";
import { Token } from "../ui/token";
import { named } from "../words/language";
import { isolated, t } from "../words/template";
import { join } from "./invitation";
import { LobbyRulesForm } from "./lobby-rules";
import "./lobby.css";

const { addBot, removeMember, startGame, withdraw } = MatchmakingService.method;

export function LobbyScreen({ lobby }: { lobby: Lobby }) {
  const info = useFetched(fetchGames).value?.find(({ game }) => game === lobby.rules?.game);
  const isHost = lobby.hostId === session.player.value?.id;
  const seats = lobby.rules?.seats || (info?.mostSeats ?? 0);
  const empty = Array.from({ length: seats - lobby.members.length }, (_, n) => seats - n).reverse();
  const enough = lobby.members.length >= (info?.leastSeats ?? 0);
  const link = session.link(`/r/${lobby.code}`);
  const leave = async () => {
    session.place.value = (await session.call(withdraw, {})).place;
    go("/");
  };
  const chat = <Chat roomId={lobby.roomId} occupants={lobby.members.map((m) => m.occupant)} />;
  return (
    <Frame class="lobby" tools={chat}>
      <header class="spread">
        <h1>{t("lobby.title", { game: named(info?.name) })}</h1>
        <a class="button quiet" href={`/rules/${lobby.rules?.game}`}>
          <Icon name="book" />
          {t("rules")}
        </a>
      </header>
      <section class="paper stack ticket">
        <div class="spread">
          <div>
            <h2>{t("lobby.invite")}</h2>
            <p class="faint">{t("lobby.code")}</p>
            <p class="code">{lobby.code}</p>
          </div>
          <QrCode link={link} />
        </div>
        <ShareLink link={link} label={t("lobby.link")} />
      </section>
      <section class="paper stack members">
        <h2>{t("lobby.players", { taken: lobby.members.length, seats })}</h2>
        <ul>
          {lobby.members.map((member, index) => (
            <Member key={member.id} member={member} seat={index + 1} lobby={lobby} />
          ))}
          {empty.map((seat) => (
            <li key={seat} class="vacant">
              <Token seat={seat} />
              {t(lobby.rules?.openToQueue ? "lobby.seeking" : "lobby.empty")}
            </li>
          ))}
        </ul>
        {isHost && empty.length > 0 && (
          <div class="ways">
            {BOT_LEVELS.map((level) => (
              <Button
                key={level}
                onPress={() => session.call(addBot, { requestId: newId(), level })}
              >
                + {t(`bot.${levelKey(level)}`)}
              </Button>
            ))}
          </div>
        )}
        <Nickname onRenamed={() => join(lobby.code)} />
      </section>
      {info && lobby.rules && <LobbyRulesForm info={info} lobby={lobby} editable={isHost} />}
      <footer class="row">
        <Button icon="exit" onPress={leave}>
          {t("leave")}
        </Button>
        {isHost ? (
          <Button
            look="primary"
            disabled={!enough}
            pending={lobby.starting}
            onPress={() => session.call(startGame, {})}
          >
            {t(enough ? "lobby.start" : "lobby.too_few")}
          </Button>
        ) : (
          <p role="status">{t(lobby.starting ? "lobby.starting" : "lobby.waiting")}</p>
        )}
      </footer>
    </Frame>
  );
}

function Member({ member, seat, lobby }: { member: Lobby_Member; seat: number; lobby: Lobby }) {
  const me = session.player.value?.id;
  const name = occupantName(member.occupant);
  const isBot = member.occupant?.kind.case === "bot";
  return (
    <li>
      <Token seat={seat} />
      <bdi class="name">{name}</bdi>
      {isBot && <BotTag />}
      {member.id === me && <span class="tag you">{t("you")}</span>}
      {member.id === lobby.hostId && <span class="tag">{t("lobby.host")}</span>}
      {!isBot && !member.connected && <span class="tag alarm">{t("lobby.offline")}</span>}
      {lobby.hostId === me && member.id !== me && (
        <Button
          look="quiet"
          icon="close"
          label={t("lobby.remove", { name: isolated(name) })}
          onPress={() => session.call(removeMember, { memberId: member.id })}
        />
      )}
    </li>
  );
}
