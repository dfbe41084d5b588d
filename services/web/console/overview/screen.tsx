import { AdminService, type GetStatsResponse } from "#v1/admin";
import { count, daysAgo, duration, NO_VALUE, percent } from "../format";
import { addressOf } from "../router";
import { text } from "../text";
import { DayFilter, Filters } from "../ui/filters";
import { Loaded, useQuery } from "../ui/query";
import { Facts, Screen, Tabs } from "../ui/screen";
import { CsvButton, chosenDays } from "./csv";
import { GamesByDay, Online, PlayersByDay, Returning } from "./day-charts";
import { Completion, GamesByKind, SeatWins, Waits } from "./game-charts";
import { sum } from "./time-chart";

const POLL_MS = 15_000;
const RANGE_DAYS = [1, 7, 30, 90, 365];

export function Overview() {
  const { fromDay, toDay } = chosenDays();
  const query = useQuery(AdminService.method.getStats, { fromDay, toDay }, { pollMs: POLL_MS });
  const tabs = RANGE_DAYS.map((days): [string, string, boolean] => {
    const from = daysAgo(days - 1);
    const title = days === 1 ? text("overview.today") : text("overview.days", { days });
    return [title, addressOf("/", { from }), from === fromDay && toDay === daysAgo(0)];
  });
  return (
    <Screen
      title={text("overview")}
      actions={<CsvButton table="players" label={text("csv.players")} />}
    >
      <Now stats={query.value} />
      <div class="toolbar">
        <Tabs label={text("overview.range")} tabs={tabs} />
        <Filters action={text("overview.show")}>
          <DayFilter name="from" label={text("filters.from")} fallback={fromDay} />
          <DayFilter name="to" label={text("filters.to")} fallback={toDay} />
        </Filters>
      </div>
      <Loaded query={query}>
        {(stats) => (
          <>
            <Totals stats={stats} />
            <div class="panel-grid">
              <Online stats={stats} />
              <PlayersByDay stats={stats} />
              <Returning stats={stats} />
              <GamesByDay stats={stats} />
              <GamesByKind stats={stats} />
              <Completion stats={stats} />
            </div>
            <Waits stats={stats} />
            <SeatWins stats={stats} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Now({ stats }: { stats?: GetStatsResponse }) {
  const figure = (value?: number) => (value === undefined ? NO_VALUE : count(value));
  return (
    <Facts
      class="tiles now"
      of={[
        [text("overview.online_now"), figure(stats?.playersOnline)],
        [text("overview.running_now"), figure(stats?.gamesRunning)],
        [text("overview.players_total"), figure(stats?.playersTotal)],
      ]}
    />
  );
}

function Totals({ stats: { days } }: { stats: GetStatsResponse }) {
  const games = sum(days.map((day) => day.games));
  const tickets = sum(days.map((day) => day.tickets));
  const waitedMs = sum(days.map((day) => day.tickets * day.meanWaitMs));
  return (
    <Facts
      class="tiles"
      of={[
        [text("overview.peak_online"), count(Math.max(0, ...days.map((day) => day.peakOnline)))],
        [text("overview.new_players"), count(sum(days.map((day) => day.newPlayers)))],
        [text("overview.games"), count(games)],
        [text("overview.completion"), percent(sum(days.map((day) => day.completedGames)), games)],
        [text("overview.mean_wait"), duration(waitedMs / tickets)],
      ]}
    />
  );
}
