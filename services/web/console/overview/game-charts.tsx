// The charts that compare games, waits and seats.
import type { ComponentChildren } from "preact";
import type { GetStatsResponse_Games } from "#v1/admin";
import { count, percent, period } from "../format";
import { nameOf, text } from "../text";
import { Empty, Panel } from "../ui/screen";
import { BarList } from "./bar-list";
import { BLUE, GREEN, GREY, PURPLE, RED, YELLOW } from "./colours";
import { CsvButton } from "./csv";
import type { WithStats } from "./day-charts";
import { sum } from "./time-chart";

const ENDING_COLOURS = {
  last_standing: BLUE,
  last_round: YELLOW,
  hard_stop: PURPLE,
  goal: GREEN,
  abandoned: GREY,
  closed: RED,
};

export function GamesByKind({ stats }: WithStats) {
  const endings = Object.entries(ENDING_COLOURS)
    .map(([ending, colour]) => ({ ending, colour, name: nameOf("ending", ending) }))
    .filter(({ ending }) => gamesEnding(stats.games, ending));
  const bars = byKind(stats.games).map(([label, rows]) => ({
    label,
    values: endings.map(({ ending }) => gamesEnding(rows, ending)),
    figure: count(sum(rows.map((row) => row.games))),
  }));
  return (
    <BarsPanel name="kinds" table="games" isEmpty={!bars.length}>
      <div class="chart-legend">
        {endings.map(({ ending, name, colour }) => (
          <span key={ending} style={{ "--colour": colour }}>
            {name} <b>{count(gamesEnding(stats.games, ending))}</b>
          </span>
        ))}
      </div>
      <BarList series={endings} bars={bars} />
    </BarsPanel>
  );
}

export function Completion({ stats }: WithStats) {
  const bars = byKind(stats.games).map(([label, rows]) => {
    const games = sum(rows.map((row) => row.games));
    const completed = sum(rows.map((row) => row.completedGames));
    const meanMs = sum(rows.map((row) => row.games * row.meanTimeMs)) / games;
    const figure = `${percent(completed, games)} · ${period(meanMs / 1000)}`;
    return { label, values: [completed / games], figure };
  });
  return (
    <BarsPanel name="completion" table="games" isEmpty={!bars.length}>
      <BarList series={[{ name: "", colour: GREEN }]} bars={bars} full={1} />
    </BarsPanel>
  );
}

export function Waits({ stats }: WithStats) {
  const groups = groupBy(stats.waits, ({ game }) => nameOf("game", game));
  return (
    <BarsPanel name="waits" table="waits" isEmpty={!stats.waits.some((row) => row.tickets)}>
      <div class="chart-groups">
        {groups.map(([title, rows]) => (
          <div key={title} class="stack">
            <h3>{title}</h3>
            <BarList
              series={[{ name: "", colour: YELLOW }]}
              bars={rows.map(({ fromSeconds: from, tickets }, index) => {
                const to = rows[index + 1]?.fromSeconds;
                const label = text(to ? "chart.waits.between" : "chart.waits.over", { from, to });
                return { label, values: [tickets], figure: count(tickets) };
              })}
            />
          </div>
        ))}
      </div>
    </BarsPanel>
  );
}

export function SeatWins({ stats }: WithStats) {
  const groups = groupBy(stats.seatWins, ({ game, seats }) =>
    text("chart.seats.group", { game: nameOf("game", game), seats }),
  );
  return (
    <BarsPanel name="seats" table="seat_wins" isEmpty={!groups.length}>
      <div class="chart-groups">
        {groups.map(([title, rows]) => (
          <div key={title} class="stack">
            <h3>
              {title} <small>{text("chart.seats.games", { games: count(rows[0].games) })}</small>
            </h3>
            <BarList
              series={[{ name: "", colour: BLUE }]}
              full={1}
              mark={1 / rows[0].seats}
              bars={rows.map(({ position, games, wins }) => ({
                label: nameOf("position", String(position)),
                values: [wins / games],
                figure: percent(wins, games),
              }))}
            />
          </div>
        ))}
      </div>
    </BarsPanel>
  );
}

interface BarsPanelProps {
  /** Its title and note are under `chart.NAME` in the catalogue. */
  name: string;
  table: string;
  isEmpty: boolean;
  children: ComponentChildren;
}

function BarsPanel({ name, table, isEmpty, children }: BarsPanelProps) {
  return (
    <Panel
      title={text(`chart.${name}`)}
      note={text(`chart.${name}.note`)}
      actions={<CsvButton table={table} />}
    >
      {isEmpty ? <Empty>{text("chart.empty")}</Empty> : children}
    </Panel>
  );
}

function gamesEnding(rows: GetStatsResponse_Games[], ending: string): number {
  return sum(rows.filter((row) => row.ending === ending).map((row) => row.games));
}

function byKind(rows: GetStatsResponse_Games[]) {
  return groupBy(rows, ({ game, kind }) => `${nameOf("game", game)} · ${nameOf("kind", kind)}`);
}

function groupBy<T>(rows: T[], titleOf: (row: T) => string): [string, [T, ...T[]]][] {
  const groups = new Map<string, [T, ...T[]]>();
  for (const row of rows) {
    const group = groups.get(titleOf(row));
    if (group) group.push(row);
    else groups.set(titleOf(row), [row]);
  }
  return [...groups];
}
