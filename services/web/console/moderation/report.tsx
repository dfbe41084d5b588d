import { useState } from "preact/hooks";
import { bidiIsolate, t } from "#page/i18n/template";
import { Button, classes } from "#page/ui/button";
import { Icon } from "#page/ui/icon";
import { AdminService } from "#v1/admin";
import { type GetReportResponse, ModerationService, type ReportRecord } from "#v1/moderation";
import { change } from "../api";
import { count } from "../format";
import { ChatLog } from "../games/chat-log";
import { ReplayPanel, type ReplayPoint } from "../games/replay";
import { text } from "../text";
import { MAX_ROWS } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Facts, Panel, Screen } from "../ui/screen";
import { FreeText, GameLink, PlayerLink, playerName, playerPath, Time } from "../ui/values";
import { ReportState, reasonName, reportPath } from "./reports";
import { SanctionButtons } from "./sanction-buttons";
import { SanctionsInForce } from "./sanctions";

const { getReport, listReports, resolveReport } = ModerationService.method;

export function ReportScreen({ id: reportId }: { id: string }) {
  const query = useQuery(getReport, { reportId }, { once: true });
  const evidence = query.value;
  if (evidence?.report) return <Report evidence={evidence} asRead={evidence.report} />;
  return (
    <Screen title={text("report")} parent={{ href: "/reports", title: text("reports") }}>
      <Loaded query={query}>{() => null}</Loaded>
    </Screen>
  );
}

function Report({ evidence, asRead }: { evidence: GetReportResponse; asRead: ReportRecord }) {
  const player = asRead.reported ?? { id: "" };
  // Reading the report again would be audited again, so its present state comes from the list.
  const all = useQuery(listReports, { playerId: player.id, limit: MAX_ROWS }).value?.reports;
  const report = all?.find(({ id }) => id === asRead.id) ?? asRead;
  const [point, setPoint] = useState<ReplayPoint>({ number: evidence.updateNumber, at: report.at });
  return (
    <Screen
      title={text("report.title", { name: bidiIsolate(playerName(report.reported ?? player)) })}
      parent={{ href: "/reports", title: text("reports") }}
      tags={<ReportState report={report} />}
      actions={
        <>
          <SanctionButtons player={report.reported ?? player} report={report} />
          <Resolution report={report} />
        </>
      }
    >
      <SanctionsInForce playerId={player.id} />
      <div class="beside-replay">
        <div>
          <Summary report={report} evidence={evidence} reportCount={all?.length} />
          {report.roomId && (
            <Panel title={t("chat")} note={text("report.chat")}>
              <ChatLog
                lines={evidence.lines}
                reported={{ playerId: player.id, lineId: evidence.lineId }}
                onPick={setPoint}
              />
            </Panel>
          )}
        </div>
        {report.roomId && <ReportedGame roomId={report.roomId} point={point} />}
      </div>
    </Screen>
  );
}

interface SummaryProps {
  report: ReportRecord;
  evidence: GetReportResponse;
  reportCount?: number;
}

function Summary({ report, evidence: { nickname, comment }, reportCount = 0 }: SummaryProps) {
  const { reported, reporter, roomId, resolvedBy, resolvedAt } = report;
  const allReports = (
    <a href={`${playerPath(reported?.id ?? "")}?view=reports`}>{count(reportCount)}</a>
  );
  const resolved = (
    <>
      {resolvedBy}, <Time at={resolvedAt} />
    </>
  );
  return (
    <Panel>
      <Facts
        of={[
          [text("report.reported"), reported && <PlayerLink player={reported} />],
          [text("report.name_then"), nickname !== reported?.nickname && nickname],
          [text("report.about"), reasonName(report.reason)],
          [text("report.reporter"), reporter && <PlayerLink player={reporter} />],
          [text("when"), report.at && <Time at={report.at} />],
          [text("game"), roomId && <GameLink roomId={roomId} />],
          [text("report.all"), reportCount > 1 && allReports],
          [text("report.resolved_by"), resolvedBy && resolved],
          [text("report.comment"), comment && <FreeText>{comment}</FreeText>],
        ]}
      />
    </Panel>
  );
}

function ReportedGame({ roomId, point }: { roomId: string; point: ReplayPoint }) {
  const record = useQuery(AdminService.method.getGameRecord, { roomId }, { once: true });
  return <ReplayPanel roomId={roomId} beganAt={record.value?.game?.beganAt} point={point} />;
}

/** Closes or reopens the report without a sanction, and leads on to the oldest open one. */
function Resolution({ report }: { report: ReportRecord }) {
  const open = useQuery(listReports, { state: "open", limit: 2 }).value?.reports;
  const next = open?.find(({ id }) => id !== report.id);
  const isOpen = report.state === "open";
  const resolve = (state: string) => () => change(resolveReport, { reportId: report.id, state });
  return (
    <div class="chips resolution">
      <Button onPress={resolve(isOpen ? "dismissed" : "open")}>
        {text(isOpen ? "report.dismiss" : "report.reopen")}
      </Button>
      {isOpen && <Button onPress={resolve("upheld")}>{text("report.uphold")}</Button>}
      {next && (
        <a class={classes("button", isOpen ? "quiet" : "primary")} href={reportPath(next.id)}>
          {text("report.next")}
          <Icon name="right" />
        </a>
      )}
    </div>
  );
}
