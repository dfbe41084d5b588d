import type { MessageInitShape } from "@bufbuild/protobuf";
import { GAMES } from "#page/games/registry";
import { Icon } from "#page/ui/icon";
import { AdminService, type FindGamesRequestSchema, type GameRecord } from "#v1/admin";
import { ModerationService } from "#v1/moderation";
import { duration } from "../format";
import { parameter } from "../router";
import { nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { ChoiceFilter, DayFilter, Filters, TextFilter } from "../ui/filters";
import { Pager, pageRequest } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Panel, Screen, Tag } from "../ui/screen";
import { gamePath, OccupantLink, Time } from "../ui/values";

const NO_RESULT_ENDINGS = ["abandoned", "closed"];

export function Games() {
  const filters = {
    code: parameter("code"),
    playerId: parameter("player"),
    game: parameter("game"),
    fromDay: parameter("from"),
    toDay: parameter("to"),
  };
  return (
    <Screen title={text("games")} lead={text("games.lead")}>
      <Filters>
        <TextFilter name="code" label={text("games.code")} />
        <TextFilter name="player" label={text("player.id")} />
        <ChoiceFilter
          name="game"
          label={text("game")}
          options={Object.keys(GAMES).map((game) => [game, nameOf("game", game)])}
        />
        <DayFilter name="from" label={text("filters.from")} />
        <DayFilter name="to" label={text("filters.to")} />
      </Filters>
      <GameList filters={filters} />
    </Screen>
  );
}

export function GameList({
  filters,
}: {
  filters: MessageInitShape<typeof FindGamesRequestSchema>;
}) {
  const query = useQuery(AdminService.method.findGames, { ...filters, ...pageRequest() });
  return (
    <Panel>
      <Loaded query={query}>
        {({ games, next }) => (
          <>
            <GameTable games={games} />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function GameTable({ games }: { games: GameRecord[] }) {
  const roomIds = games.map(({ roomId }) => roomId);
  const voided = useQuery(ModerationService.method.listVoidedGames, { roomIds }).value?.games;
  return (
    <DataTable
      rows={games}
      empty={text("games.empty")}
      columns={[
        {
          title: text("game"),
          cell: (game) => (
            <a class="one-line" href={gamePath(game.roomId)}>
              <b>{gameTitle(game)}</b>
            </a>
          ),
        },
        { title: text("game.began"), cell: (game) => <Time at={game.beganAt} /> },
        { title: text("players"), cell: (game) => <SeatList game={game} /> },
        {
          title: text("game.kind"),
          cell: (game) => (
            <div class="chips">
              <GameTags game={game} isVoided={voided?.some((v) => v.roomId === game.roomId)} />
            </div>
          ),
        },
        {
          title: text("game.length"),
          kind: "number",
          cell: (game) => game.ending && duration(game.timeMs),
        },
      ]}
    />
  );
}

export function gameTitle({ game, code }: { game: string; code: string }): string {
  return `${nameOf("game", game)} ${code}`.trim();
}

export function GameTags({ game, isVoided }: { game: GameRecord; isVoided?: boolean }) {
  const { kind, ending } = game;
  return (
    <>
      <Tag tone={kind === "rated" && "info"}>{nameOf("kind", kind)}</Tag>
      {ending ? (
        <Tag tone={NO_RESULT_ENDINGS.includes(ending) && "caution"}>{nameOf("ending", ending)}</Tag>
      ) : (
        <Tag tone="good">{text("room.running")}</Tag>
      )}
      {isVoided && <Tag tone="bad">{text("void.tag")}</Tag>}
    </>
  );
}

function SeatList({ game }: { game: GameRecord }) {
  return (
    <ul class="inline-list">
      {game.seats.map(({ seat, occupant, rank }) => (
        <li key={seat}>
          {rank === 1 && <Icon name="crown" />}
          {rank === 1 && <span class="sr-only">{text("game.winner")}</span>}
          <OccupantLink occupant={occupant} />
        </li>
      ))}
    </ul>
  );
}
