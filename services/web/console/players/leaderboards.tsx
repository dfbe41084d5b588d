import { GAMES } from "#page/games/registry";
import { bidiIsolate, t } from "#page/i18n/template";
import { Button } from "#page/ui/button";
import type { GetLeaderboardResponse_Entry } from "#v1/matchmaking";
import { ModerationService } from "#v1/moderation";
import type { Player } from "#v1/table";
import { change } from "../api";
import { count, percent } from "../format";
import { mayCall } from "../operator";
import { addressOf, parameter } from "../router";
import { nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { FormButton } from "../ui/form";
import { Pager, pageOf } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Panel, Screen, Tabs, Tag } from "../ui/screen";
import { PlayerLink, playerName } from "../ui/values";

const { listLeaderboardLines, removeLeaderboardLine, restoreLeaderboardLine } =
  ModerationService.method;

export function Leaderboards() {
  const games = Object.keys(GAMES);
  const game = parameter("game") || (games[0] ?? "");
  const query = useQuery(listLeaderboardLines, { game });
  return (
    <Screen title={text("leaderboards")}>
      <Tabs
        label={text("game")}
        tabs={games.map((each) => [
          nameOf("game", each),
          addressOf("/leaderboards", { game: each }),
          each === game,
        ])}
      />
      <Loaded query={query}>
        {({ entries, removed }) => (
          <>
            <Lines game={game} entries={entries} />
            {removed.length > 0 && <RemovedLines game={game} players={removed} />}
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Lines({ game, entries }: { game: string; entries: GetLeaderboardResponse_Entry[] }) {
  const lines = entries.flatMap(({ player, rating, rank }) =>
    player && rating ? { player, rating, rank } : [],
  );
  const { rows, next } = pageOf(lines);
  return (
    <Panel>
      <DataTable
        rows={rows}
        keyOf={({ player }) => player.id}
        empty={t("leaderboard.empty")}
        columns={[
          {
            title: text("leaderboards.rank"),
            cell: ({ rank }) => <b>{rank}</b>,
          },
          {
            title: text("player"),
            cell: ({ player, rating }) => (
              <div class="chips">
                <PlayerLink player={player} />
                {rating.provisional && <Tag>{t("rating.provisional")}</Tag>}
              </div>
            ),
          },
          {
            title: text("leaderboards.points"),
            kind: "number",
            cell: ({ rating }) => <b>{count(rating.points)}</b>,
          },
          { title: text("games"), kind: "number", cell: ({ rating }) => count(rating.games) },
          {
            title: text("leaderboards.wins"),
            kind: "number",
            cell: ({ rating }) => `${count(rating.wins)} (${percent(rating.wins, rating.games)})`,
          },
          mayCall(removeLeaderboardLine) && {
            title: text("actions"),
            kind: "actions",
            cell: ({ player }) => (
              <FormButton
                action={text("leaderboards.remove")}
                title={text("leaderboards.remove.question", {
                  name: bidiIsolate(playerName(player)),
                })}
                effect={text("leaderboards.remove.effect")}
                onSubmit={() => change(removeLeaderboardLine, { game, playerId: player.id })}
              />
            ),
          },
        ]}
      />
      <Pager next={next} />
    </Panel>
  );
}

function RemovedLines({ game, players }: { game: string; players: Player[] }) {
  return (
    <Panel title={text("leaderboards.removed")}>
      <DataTable
        rows={players}
        keyOf={({ id }) => id}
        columns={[
          { title: text("player"), cell: (player) => <PlayerLink player={player} /> },
          mayCall(restoreLeaderboardLine) && {
            title: text("actions"),
            kind: "actions",
            cell: ({ id }) => (
              <Button onPress={() => change(restoreLeaderboardLine, { game, playerId: id })}>
                {text("leaderboards.restore")}
              </Button>
            ),
          },
        ]}
      />
    </Panel>
  );
}
