// Finds a game's big moments, which the table animates and the replay marks on its timeline.
import type { Name } from "#v1/name";
import type { Update } from "#v1/table";
import { localName } from "../i18n/language";
import type { Table } from "./table";

export interface Moment {
  kind:
    | "hotel"
    | "monopoly"
    | "toll"
    | "island"
    | "route"
    | "bankruptcy"
    | "leader"
    | "last_round"
    | "win";
  /** Whom it is about: nobody for the last round, and several for a shared win. */
  seats: number[];
  /** The squares to picture. */
  squares?: number[];
  /** Of the city, group or route. */
  name?: Name;
  payee?: number;
  amount?: number;
}

/** A toll is heavy from this share of the seats' mean net worth. */
const HEAVY_TOLL_SHARE = 0.1;
/** Early on, the lead changes with every salary. Only one held this long is news when it is lost. */
const LEAD_ROUNDS = 2;

/** The moments of one update, the least first. It needs the table's history up to there. */
export function momentsOf(table: Table, update: Update): Moment[] {
  const earlier = table.history.upTo(update.number - 1);
  const before = earlier.at(-1);
  if (before?.number !== update.number - 1) return [];
  const { setup, timeMs = 0, result } = update.table ?? {};
  const moments = heavyTolls(before, update);
  moments.push(...(table.game.moments?.(table.board, before, update) ?? []));
  for (const { kind } of update.events) {
    if (kind.case === "wentBankrupt")
      moments.push({ kind: "bankruptcy", seats: [kind.value.seat] });
  }
  if (result) {
    const seats = result.standings.flatMap(({ rank, seat }) => (rank === 1 ? seat : []));
    return [...moments, { kind: "win", seats }];
  }
  const leader = newLeader(earlier, update);
  if (leader) moments.push({ kind: "leader", seats: [leader] });
  const lastRoundMs = setup?.lastRoundMs ?? 0;
  if ((before.table?.timeMs ?? 0) < lastRoundMs && timeMs >= lastRoundMs) {
    moments.push({ kind: "last_round", seats: [] });
  }
  return moments;
}

export function describeMoment(table: Table, moment: Moment): { title: string; detail: string } {
  const values = { ...moment, name: localName(moment.name) };
  return {
    title: table.say(`moment.${moment.kind}`),
    detail: table.say(`moment.${moment.kind}.detail`, values),
  };
}

function heavyTolls(before: Update, update: Update): Moment[] {
  const seats = before.table?.seats ?? [];
  const meanWorth = seats.reduce((sum, { worth }) => sum + worth, 0) / seats.length;
  return update.events.flatMap(({ kind }) => {
    if (kind.case !== "paid" || kind.value.reason !== "toll") return [];
    const { payer, payee, amount } = kind.value;
    const isHeavy = amount >= HEAVY_TOLL_SHARE * meanWorth;
    return isHeavy ? { kind: "toll", seats: [payer], payee, amount } : [];
  });
}

/** The seat that has just taken a long-held lead, or 0. */
function newLeader(earlier: Update[], update: Update): number {
  const leader = leaderOf(update);
  const last = earlier.findLast(leaderOf);
  if (!leader || !last || leaderOf(last) === leader) return 0;
  const lostAt = earlier.findLastIndex((each) => ![0, leaderOf(last)].includes(leaderOf(each)));
  const taken = earlier.slice(lostAt + 1).find(leaderOf);
  const heldRounds = (update.table?.round ?? 0) - (taken?.table?.round ?? 0);
  return heldRounds >= LEAD_ROUNDS ? leader : 0;
}

/** 0 in a tie. */
function leaderOf({ table }: Update): number {
  const worths = table?.seats.map(({ worth, bankrupt }) => (bankrupt ? -1 : worth)) ?? [];
  const most = Math.max(...worths);
  return worths.indexOf(most) === worths.lastIndexOf(most) ? worths.indexOf(most) + 1 : 0;
}
