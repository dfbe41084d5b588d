import { bidiIsolate } from "#page/i18n/template";
import { AdminService, type PlayerRecord } from "#v1/admin";
import { count } from "../format";
import { parameter } from "../router";
import { text } from "../text";
import { DataTable } from "../ui/data-table";
import { Filters, TextFilter } from "../ui/filters";
import { MAX_ROWS, Pager, pageOf } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Panel, Screen, Tag } from "../ui/screen";
import { PlayerLink, Time } from "../ui/values";

export function Players() {
  const query = useQuery(AdminService.method.findPlayers, {
    text: parameter("q"),
    limit: MAX_ROWS,
  });
  return (
    <Screen title={text("players")}>
      <Filters>
        <TextFilter name="q" label={text("players.find")} />
      </Filters>
      <Panel>
        <Loaded query={query}>
          {({ players, more }) => {
            const { rows, next } = pageOf(players);
            return (
              <>
                <PlayerTable players={rows} />
                {!next && more && <p>{text("narrow", { count: MAX_ROWS })}</p>}
                <Pager next={next} />
              </>
            );
          }}
        </Loaded>
      </Panel>
    </Screen>
  );
}

function PlayerTable({ players }: { players: PlayerRecord[] }) {
  return (
    <DataTable
      rows={players}
      empty={text("players.empty")}
      columns={[
        {
          title: text("player"),
          cell: (player) => (
            <>
              <b>
                <PlayerLink player={player} />
              </b>
              {player.formerNicknames.length > 0 && (
                <small>{text("player.formerly", { names: formerNames(player) })}</small>
              )}
            </>
          ),
        },
        { title: text("player.kind"), cell: (player) => <PlayerKind player={player} /> },
        { title: text("player.first_seen"), cell: (player) => <Time at={player.firstSeenAt} /> },
        { title: text("player.last_seen"), cell: (player) => <Time at={player.lastSeenAt} /> },
        { title: text("games"), kind: "number", cell: (player) => count(player.games) },
      ]}
    />
  );
}

export function formerNames({ formerNicknames }: PlayerRecord): string {
  return formerNicknames.map(bidiIsolate).join(", ");
}

export function PlayerKind({ player }: { player: PlayerRecord }) {
  if (player.deletedAt) return <Tag tone="bad">{text("player.deleted")}</Tag>;
  if (player.account) return <Tag tone="info">{text("player.account")}</Tag>;
  return <Tag>{text("player.guest")}</Tag>;
}
