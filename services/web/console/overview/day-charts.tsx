// The charts that run over time.
import { timestampDate } from "@bufbuild/protobuf/wkt";
import type { GetStatsResponse, GetStatsResponse_Day } from "#v1/admin";
import { dateTime, percent, period, shortDay } from "../format";
import { text } from "../text";
import { Empty, Panel } from "../ui/screen";
import { BLUE, GREEN, GREY, PURPLE, YELLOW } from "./colours";
import { CsvButton } from "./csv";
import { type Point, sum, TimeChart } from "./time-chart";

export interface WithStats {
  stats: GetStatsResponse;
}

export function Online({ stats }: WithStats) {
  return (
    <ChartPanel
      label={text("chart.online")}
      note={text("chart.online.note", { step: period(stats.onlineStepSeconds) })}
      table="online"
      shape="area"
      series={[{ name: text("chart.online.series"), colour: BLUE }]}
      points={stats.online.map(({ at, players }) => ({
        label: at ? dateTime(timestampDate(at)) : "",
        values: [players],
      }))}
    />
  );
}

export function PlayersByDay({ stats }: WithStats) {
  return (
    <ChartPanel
      label={text("chart.players")}
      note={text("chart.players.note")}
      table="days"
      shape="bars"
      series={[
        { name: text("chart.players.returning"), colour: BLUE },
        { name: text("chart.players.new"), colour: YELLOW },
      ]}
      points={byDay(stats, (day) => [day.returningPlayers, day.newPlayers])}
    />
  );
}

export function Returning({ stats }: WithStats) {
  return (
    <ChartPanel
      label={text("chart.returning")}
      note={text("chart.returning.note")}
      table="days"
      shape="area"
      series={[{ name: text("chart.players.returning"), colour: PURPLE }]}
      points={byDay(stats, (day) => [(100 * day.returningPlayers) / Math.max(1, day.players)])}
      format={(value) => percent(value, 100)}
    />
  );
}

export function GamesByDay({ stats }: WithStats) {
  return (
    <ChartPanel
      label={text("chart.games")}
      note={text("chart.games.note")}
      table="days"
      shape="bars"
      series={[
        { name: text("chart.games.completed"), colour: GREEN },
        { name: text("chart.games.other"), colour: GREY },
      ]}
      points={byDay(stats, (day) => [day.completedGames, day.games - day.completedGames])}
    />
  );
}

function byDay(stats: GetStatsResponse, values: (day: GetStatsResponse_Day) => number[]): Point[] {
  return stats.days.map((day) => ({ label: shortDay(day.day), values: values(day) }));
}

function ChartPanel(props: Parameters<typeof TimeChart>[0] & { note: string; table: string }) {
  const { note, table, ...chart } = props;
  const hasData = chart.points.some(({ values }) => sum(values) > 0);
  return (
    <Panel title={chart.label} note={note} actions={<CsvButton table={table} />}>
      {hasData ? <TimeChart {...chart} /> : <Empty>{text("chart.empty")}</Empty>}
    </Panel>
  );
}
