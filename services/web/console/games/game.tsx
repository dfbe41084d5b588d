import { useState } from "preact/hooks";
import { money } from "#page/i18n/format";
import { t } from "#page/i18n/template";
import { optionLabel, optionValue } from "#page/matchmaking/options";
import { Token } from "#page/ui/token";
import { AdminService, type GameRecord, type GetGameRecordResponse } from "#v1/admin";
import { ModerationService, type VoidedGame } from "#v1/moderation";
import { change } from "../api";
import { count, duration } from "../format";
import { mayCall } from "../operator";
import { parameter } from "../router";
import { text } from "../text";
import { Field, FormButton } from "../ui/form";
import { Loaded, useQuery } from "../ui/query";
import { Facts, Panel, Screen, Tag } from "../ui/screen";
import { FreeText, MAX_TEXT_LENGTH, OccupantLink, PlayerLink, Time } from "../ui/values";
import { GameTags, gameTitle } from "./list";
import { CloseRoomButton } from "./live-rooms";
import { ChatPanel, TradesPanel } from "./private-records";
import { ReplayPanel, type ReplayPoint } from "./replay";

const { listVoidedGames, voidGame } = ModerationService.method;

export function GameScreen({ id: roomId }: { id: string }) {
  const query = useQuery(AdminService.method.getGameRecord, { roomId });
  const voided = useQuery(listVoidedGames, { roomIds: [roomId] }).value?.games[0];
  const game = query.value?.game;
  const mayVoid = game?.kind === "rated" && game.seats.some(({ rank }) => rank) && !voided;
  return (
    <Screen
      title={game ? gameTitle(game) : text("game")}
      parent={{ href: "/games", title: text("games") }}
      tags={game && <GameTags game={game} isVoided={!!voided} />}
      actions={
        <>
          {game && !game.ending && <CloseRoomButton room={game} />}
          {mayVoid && mayCall(voidGame) && <VoidButton game={game} />}
        </>
      }
    >
      {voided && <Voided voided={voided} />}
      <Loaded query={query}>{(record) => game && <Details {...record} game={game} />}</Loaded>
    </Screen>
  );
}

function Details({ game, chatLines, trades }: GetGameRecordResponse & { game: GameRecord }) {
  const [point, setPoint] = useState<ReplayPoint>({ number: linkedUpdate() });
  const options = Object.entries(game.options).map(([name, value]): [string, string] => [
    optionLabel(game.game, name),
    optionValue(game.game, name, value),
  ]);
  return (
    <div class="beside-replay">
      <div>
        <Panel>
          <Facts
            of={[
              [text("game.began"), game.beganAt && <Time at={game.beganAt} />],
              [text("game.ended"), game.endedAt && <Time at={game.endedAt} />],
              [text("game.length"), game.ending && duration(game.timeMs)],
              [text("game.rounds"), game.rounds && count(game.rounds)],
              ...options,
              [text("game.id"), <code key="id">{game.roomId}</code>],
            ]}
          />
        </Panel>
        <Seats game={game} />
        <ChatPanel roomId={game.roomId} lineCount={chatLines} onPick={setPoint} />
        <TradesPanel game={game} tradeCount={trades} onPick={setPoint} />
      </div>
      <ReplayPanel roomId={game.roomId} beganAt={game.beganAt} point={point} />
    </div>
  );
}

/** The number of the update that the address names, or 0. */
function linkedUpdate(): number {
  return Number(parameter("update").match(/^\d+$/)?.[0] ?? 0);
}

function Seats({ game }: { game: GameRecord }) {
  return (
    <Panel title={text("players")}>
      <ol class="seat-rows">
        {[...game.seats]
          .sort((one, other) => one.rank - other.rank)
          .map(({ seat, occupant, rank, worth, lostSeat }) => (
            <li key={seat}>
              {rank > 0 && <b>{t(`rank.${rank}`)}</b>}
              <Token seat={seat} />
              <div class="chips">
                <OccupantLink occupant={occupant} />
                {seat === game.firstSeat && <Tag>{text("game.moved_first")}</Tag>}
                {lostSeat && <Tag tone="caution">{t("profile.lost_seat")}</Tag>}
              </div>
              {rank > 0 && <span>{money(worth)}</span>}
            </li>
          ))}
      </ol>
    </Panel>
  );
}

function VoidButton({ game }: { game: GameRecord }) {
  return (
    <FormButton
      danger
      variant="danger"
      action={text("void")}
      title={text("void.question", { game: gameTitle(game) })}
      effect={text("void.effect")}
      onSubmit={({ reason }) => change(voidGame, { roomId: game.roomId, reason })}
    >
      <Field label={text("reason")} note={text("void.reason")}>
        <input name="reason" maxLength={MAX_TEXT_LENGTH} />
      </Field>
    </FormButton>
  );
}

function Voided({ voided }: { voided: VoidedGame }) {
  const changes = (
    <ul class="inline-list">
      {voided.changes.map(({ player, points }) => (
        <li key={player?.id}>
          <PlayerLink player={player} /> <b>{points < 0 ? `−${-points}` : `+${points}`}</b>
        </li>
      ))}
    </ul>
  );
  return (
    <Panel title={text("void.tag")}>
      <Facts
        of={[
          [text("when"), <Time key="at" at={voided.at} />],
          [text("operator"), voided.operator],
          [text("void.points"), changes],
          [text("reason"), voided.reason && <FreeText>{voided.reason}</FreeText>],
        ]}
      />
    </Panel>
  );
}
