import { ReportReason } from "#v1/conduct";
import { ModerationService, type ReportRecord } from "#v1/moderation";
import { count } from "../format";
import { addressOf, parameter } from "../router";
import { nameOf, text } from "../text";
import { DataTable } from "../ui/data-table";
import { Pager, pageRequest } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Panel, Screen, Tabs, Tag, type Tone } from "../ui/screen";
import { PlayerLink, Time } from "../ui/values";

const POLL_MS = 15_000;
const STATES = ["open", "upheld", "dismissed"];
const TONES: Record<string, Tone> = { open: "caution", upheld: "good" };

export function Reports() {
  const state = parameter("state") || "open";
  return (
    <Screen title={text("reports")} lead={text("reports.lead")}>
      <Tabs
        label={text("state")}
        tabs={STATES.map((each) => [
          nameOf("report.state", each),
          addressOf("/reports", { state: each }),
          each === state,
        ])}
      />
      <ReportList filters={{ state }} />
    </Screen>
  );
}

export function ReportList({ filters }: { filters: { state?: string; playerId?: string } }) {
  const request = { ...filters, ...pageRequest() };
  const query = useQuery(ModerationService.method.listReports, request, { pollMs: POLL_MS });
  return (
    <Panel>
      <Loaded query={query}>
        {({ reports, next }) => (
          <>
            <ReportTable reports={reports} />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function ReportTable({ reports }: { reports: ReportRecord[] }) {
  return (
    <DataTable
      rows={reports}
      keyOf={({ id }) => id}
      empty={text("reports.empty")}
      columns={[
        {
          title: text("report.reported"),
          cell: ({ reported, reporters }) => (
            <div class="chips">
              <b>
                <PlayerLink player={reported} />
              </b>
              {reporters > 1 && (
                <Tag tone="bad">{text("report.reporters", { count: count(reporters) })}</Tag>
              )}
            </div>
          ),
        },
        { title: text("report.about"), cell: ({ reason }) => reasonName(reason) },
        {
          title: text("report.reporter"),
          cell: (report) => <PlayerLink player={report.reporter} />,
        },
        { title: text("when"), cell: ({ at }) => <Time at={at} /> },
        {
          title: text("state"),
          cell: (report) => (
            <div class="chips">
              <ReportState report={report} /> {report.resolvedBy}
            </div>
          ),
        },
        {
          title: text("actions"),
          kind: "actions",
          cell: ({ id }) => (
            <a class="button" href={reportPath(id)}>
              {text("report.review")}
            </a>
          ),
        },
      ]}
    />
  );
}

export function reportPath(id: string): string {
  return `/reports/${encodeURIComponent(id)}`;
}

export function reasonName(reason: ReportReason): string {
  return nameOf("report.reason", ReportReason[reason]?.toLowerCase() ?? "other");
}

export function ReportState({ report: { state } }: { report: ReportRecord }) {
  return <Tag tone={TONES[state]}>{nameOf("report.state", state)}</Tag>;
}
