import { bidiIsolate } from "#page/i18n/template";
import { SanctionKind } from "#v1/conduct";
import { ModerationService, type SanctionRecord } from "#v1/moderation";
import { change } from "../api";
import { mayCall } from "../operator";
import { nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { FormButton } from "../ui/form";
import { MAX_ROWS, Pager, pageRequest } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Panel, Screen, Tag } from "../ui/screen";
import { FreeText, PlayerLink, playerName, Time, timestampOf } from "../ui/values";
import { reportPath } from "./reports";

const { getReport, liftSanction, listSanctions } = ModerationService.method;

export function Sanctions() {
  return (
    <Screen title={text("sanctions")} lead={text("sanctions.lead")}>
      <SanctionList filters={{ playerId: "" }} />
    </Screen>
  );
}

export function SanctionList({ filters }: { filters: { playerId: string } }) {
  const query = useQuery(listSanctions, { ...filters, ...pageRequest() });
  return (
    <Panel>
      <Loaded query={query}>
        {({ sanctions, next }) => (
          <>
            <SanctionTable sanctions={sanctions} namesPlayers={!filters.playerId} />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

/** Nothing, for a player who is under none. */
export function SanctionsInForce({ playerId }: { playerId: string }) {
  const query = useQuery(listSanctions, { playerId, limit: MAX_ROWS });
  const inForce = query.value?.sanctions.filter((record) => record.inForce) ?? [];
  if (!inForce.length && !query.refusal) return null;
  return (
    <Panel class="in-force" title={text("sanctions.in_force")}>
      <Loaded query={query}>
        {() => <SanctionTable sanctions={inForce} namesPlayers={false} />}
      </Loaded>
    </Panel>
  );
}

function SanctionTable(props: { sanctions: SanctionRecord[]; namesPlayers: boolean }) {
  return (
    <DataTable
      rows={props.sanctions}
      keyOf={({ sanction }) => sanction?.id ?? ""}
      empty={text("sanctions.empty")}
      columns={[
        props.namesPlayers && {
          title: text("player"),
          cell: ({ player }) => (
            <b>
              <PlayerLink player={player} />
            </b>
          ),
        },
        {
          title: text("sanction"),
          cell: (record) => <Tag tone={record.inForce && "bad"}>{kindName(record)}</Tag>,
        },
        {
          title: text("reason"),
          cell: ({ sanction, reportId }) => (
            <>
              <FreeText>{sanction?.reason ?? ""}</FreeText>
              {reportId && mayCall(getReport) && (
                <small>
                  <a href={reportPath(reportId)}>{text("report")}</a>
                </small>
              )}
            </>
          ),
        },
        {
          title: text("sanction.imposed"),
          cell: ({ sanction, operator }) => (
            <>
              <Time at={timestampOf(sanction?.at)} /> <small>{operator}</small>
            </>
          ),
        },
        { title: text("sanction.until"), cell: (record) => <Until record={record} /> },
        mayCall(liftSanction) && {
          title: text("actions"),
          kind: "actions",
          cell: (record) => record.inForce && <LiftButton record={record} />,
        },
      ]}
    />
  );
}

function kindName({ sanction }: SanctionRecord): string {
  return nameOf("sanction.kind", SanctionKind[sanction?.kind ?? 0]?.toLowerCase() ?? "");
}

function Until({ record }: { record: SanctionRecord }) {
  const { sanction, inForce, liftedAt, liftedBy, addressUntil } = record;
  if (liftedAt) {
    return (
      <>
        <Time at={liftedAt} /> <small>{text("sanction.lifted_by", { name: liftedBy })}</small>
      </>
    );
  }
  if (sanction?.kind === SanctionKind.WARNING) {
    return <>{text(inForce ? "sanction.unread" : "sanction.read")}</>;
  }
  return (
    <>
      {sanction?.until ? <Time at={timestampOf(sanction.until)} /> : text("period.for_good")}
      {addressUntil && (
        <small>
          {text("sanction.address_until")} <Time at={addressUntil} />
        </small>
      )}
    </>
  );
}

function LiftButton({ record }: { record: SanctionRecord }) {
  const { player = { id: "" }, sanction } = record;
  return (
    <FormButton
      action={text("lift")}
      title={text("lift.question", {
        kind: kindName(record),
        name: bidiIsolate(playerName(player)),
      })}
      effect={text("lift.effect")}
      onSubmit={() => change(liftSanction, { playerId: player.id, kind: sanction?.kind })}
    />
  );
}
