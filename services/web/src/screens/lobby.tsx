import { newId } from "@roundtrip/client";
import { type Lobby, type Lobby_Member, MatchmakingService } from "#v1/matchmaking";
import { Chat } from "../chat/panel";
import { localName } from "../i18n/language";
import { bidiIsolate, t } from "../i18n/template";
import { QueueNote, RemovedPlayers } from "../matchmaking/lobby-notes";
import { rulesAddress } from "../matchmaking/options";
import { fetchGames } from "../net/cache";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { ConfirmButton } from "../ui/confirm";
import { useFetched } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Layout } from "../ui/layout";
import { Nickname } from "../ui/nickname";
import { BOT_LEVELS, BotTag, levelKey, nameAtSeat } from "../ui/occupant";
import { QrCode, ShareLink } from "../ui/share";
import { Token } from "../ui/token";
import { leaveLobby } from "./invitation";
import { LobbyRulesForm, rulesSaved } from "./lobby-rules";
import "./lobby.css";

const { addBot, removeMember, startGame } = MatchmakingService.method;
const CHECK_BOARDS_MS = 10_000;

export function LobbyScreen({ lobby }: { lobby: Lobby }) {
  const games = useFetched(fetchGames, "", CHECK_BOARDS_MS).value ?? [];
  const info = games.find(({ game }) => game === lobby.rules?.game);
  const isHost = lobby.hostId === session.player.value?.id;
  const seats = lobby.rules?.seats || (info?.mostSeats ?? 0);
  const empty = Array.from({ length: seats - lobby.members.length }, (_, n) => seats - n).reverse();
  const enough = lobby.members.length >= (info?.leastSeats ?? 0);
  const link = session.link(`/r/${lobby.code}`);
  const chat = <Chat roomId={lobby.roomId} occupants={lobby.members.map((m) => m.occupant)} />;
  return (
    <Layout class="lobby" tools={chat}>
      <header class="spread">
        <h1>{t("lobby.title", { game: localName(info?.name) })}</h1>
        <a class="button quiet" href={rulesAddress(lobby.rules?.game, lobby.rules?.options)}>
          <Icon name="book" />
          {t("rules")}
        </a>
      </header>
      <QueueNote lobby={lobby} info={info} />
      <section class="paper stack invite">
        <div class="spread">
          <div>
            <h2>{t("lobby.invite")}</h2>
            <p class="muted-text">{t("lobby.code")}</p>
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
          {empty.map((seat, index) => (
            <li key={seat} class="vacant">
              <Token seat={seat} />
              {describeVacancy(lobby, index)}
            </li>
          ))}
        </ul>
        {isHost && empty.length > 0 && (
          <div class="button-row">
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
        <RemovedPlayers lobby={lobby} />
        <Nickname />
      </section>
      <LobbyRulesForm games={games} lobby={lobby} editable={isHost} />
      <footer class="row">
        <Button icon="exit" onPress={leaveLobby}>
          {t("leave")}
        </Button>
        {isHost ? (
          <Button
            variant="primary"
            disabled={!enough}
            pending={lobby.starting}
            onPress={() => rulesSaved.then(() => session.call(startGame, {}))}
          >
            {t(enough ? "lobby.start" : "lobby.too_few")}
          </Button>
        ) : (
          <p role="status">{t(lobby.starting ? "lobby.starting" : "lobby.waiting")}</p>
        )}
      </footer>
    </Layout>
  );
}

function describeVacancy({ awaited, rules }: Lobby, index: number): string {
  const name = awaited[index]?.nickname;
  if (name) return t("lobby.awaited", { name: bidiIsolate(name) });
  return t(rules?.openToQueue ? "lobby.seeking" : "lobby.empty");
}

function Member({ member, seat, lobby }: { member: Lobby_Member; seat: number; lobby: Lobby }) {
  const me = session.player.value?.id;
  const occupants = lobby.members.map(({ occupant }) => occupant);
  const name = nameAtSeat(occupants, seat, lobby.roomId);
  const kind = member.occupant?.kind;
  const isBot = kind?.case === "bot";
  return (
    <li>
      <Token seat={seat} />
      <bdi class="name">{name}</bdi>
      {isBot && <BotTag />}
      {isBot && <span class="tag">{t(`level.${levelKey(kind.value)}`)}</span>}
      {member.id === me && <span class="tag you">{t("you")}</span>}
      {member.id === lobby.hostId && <span class="tag">{t("lobby.host")}</span>}
      {!isBot && !member.connected && <span class="tag alert">{t("lobby.offline")}</span>}
      {lobby.hostId === me && member.id !== me && (
        <ConfirmButton
          confirmation={
            isBot
              ? undefined
              : {
                  question: t("lobby.remove.question", { name: bidiIsolate(name) }),
                  warning: t("lobby.remove.warning"),
                  action: t("lobby.remove.action"),
                }
          }
          variant="quiet"
          icon="close"
          label={t("lobby.remove", { name: bidiIsolate(name) })}
          onPress={() => session.call(removeMember, { memberId: member.id })}
        />
      )}
    </li>
  );
}
