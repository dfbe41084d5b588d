import type { MessageInitShape } from "@bufbuild/protobuf";
import { AdminService, type AuditEntry, type ListAuditEntriesRequestSchema } from "#v1/admin";
import { call } from "../api";
import { operator } from "../operator";
import { parameter } from "../router";
import { hasText, nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { ChoiceFilter, Filters, TextFilter } from "../ui/filters";
import { Pager, pageRequest } from "../ui/pager";
import { Loaded, useLoaded, useQuery } from "../ui/query";
import { Panel, Screen, Tag } from "../ui/screen";
import { GameLink, PlayerLink, Time } from "../ui/values";
import { RequestDetails } from "./request-details";

const { findPlayers, listAuditEntries } = AdminService.method;

export function AuditLog() {
  const filters = {
    operator: parameter("operator"),
    method: parameter("method"),
    playerId: parameter("player"),
    roomId: parameter("room"),
  };
  const methods = ["SignIn", ...(operator.value?.methods ?? [])]
    .filter((method) => hasText(`method.${method}`))
    .map((method): [string, string] => [method, nameOf("method", method)])
    .sort(([, one], [, other]) => one.localeCompare(other));
  return (
    <Screen title={text("audit")} lead={text("audit.lead")}>
      <Filters>
        <TextFilter name="operator" label={text("operator")} />
        <ChoiceFilter name="method" label={text("audit.action")} options={methods} />
        <TextFilter name="player" label={text("player.id")} />
        <TextFilter name="room" label={text("game.id")} />
      </Filters>
      <AuditList filters={filters} />
    </Screen>
  );
}

export function AuditList({
  filters,
}: {
  filters: MessageInitShape<typeof ListAuditEntriesRequestSchema>;
}) {
  const query = useQuery(listAuditEntries, { ...filters, ...pageRequest() });
  return (
    <Panel>
      <Loaded query={query}>
        {({ entries, next }) => (
          <>
            <AuditTable entries={entries} />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function AuditTable({ entries }: { entries: AuditEntry[] }) {
  const ids = [...new Set(entries.map(({ playerId }) => playerId).filter(Boolean))];
  const players = useLoaded(() => fetchPlayers(ids), ids.join()).value;
  return (
    <DataTable
      rows={entries}
      empty={text("audit.empty")}
      columns={[
        { title: text("when"), cell: ({ at }) => <Time at={at} /> },
        { title: text("operator"), cell: (entry) => entry.operator },
        { title: text("audit.action"), cell: ({ method }) => <b>{nameOf("method", method)}</b> },
        {
          title: text("audit.subject"),
          cell: ({ playerId: id, roomId }) =>
            (id || roomId) && (
              <div class="inline-list">
                <PlayerLink player={players?.find((player) => player.id === id) ?? { id }} />
                <GameLink roomId={roomId} />
              </div>
            ),
        },
        {
          title: text("audit.details"),
          cell: ({ request }) => <RequestDetails request={request} />,
        },
        { title: text("audit.outcome"), cell: ({ outcome }) => <Outcome outcome={outcome} /> },
      ]}
    />
  );
}

/** The log holds no nicknames, so that a deletion leaves none in it. */
async function fetchPlayers(ids: string[]) {
  const found = await Promise.all(ids.map((id) => call(findPlayers, { text: id, limit: 1 })));
  return found.flatMap(({ players }) => players);
}

function Outcome({ outcome }: { outcome: string }) {
  if (outcome === "done") return <Tag tone="good">{text("audit.done")}</Tag>;
  if (outcome === "started") return <Tag tone="caution">{text("audit.started")}</Tag>;
  return (
    <>
      <Tag tone="bad">{text("audit.refused")}</Tag> <small>{outcome}</small>
    </>
  );
}
