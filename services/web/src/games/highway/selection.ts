// What the player has marked, on the map or in a list, and not yet confirmed: the site for a free
// chip, or the deed to sell and the chips to keep. Map, lists and buttons all read it from here.
import { create } from "@bufbuild/protobuf";
import { type Signal, signal } from "@preact/signals";
import type { Move } from "#v1/games";
import type { HighwayBoard_Route } from "#v1/highway";
import { type Choice, ChoiceSchema } from "#v1/table";
import type { Table } from "../../table/table";
import * as highway from "./view";

interface Selection {
  prompt?: number;
  site?: string;
  /** By the deed's square. */
  keep: Record<number, string[]>;
}

const SELECTIONS = new WeakMap<Table, Signal<Selection>>();

function selectionOf(table: Table): Signal<Selection> {
  const selection = SELECTIONS.get(table) ?? signal({ keep: {} });
  SELECTIONS.set(table, selection);
  return selection;
}

function read(table: Table): Selection {
  const selection = selectionOf(table).value;
  return selection.prompt === table.view.prompt?.id ? selection : { keep: {} };
}

function write(table: Table, change: Partial<Selection>): void {
  selectionOf(table).value = { ...read(table), ...change, prompt: table.view.prompt?.id };
}

/** By site. */
export function gifts(table: Table): Map<string, Choice> {
  return new Map(
    table.choices.flatMap((choice) => {
      const kind = highway.kindOf(choice.move);
      return kind?.case === "place" ? [[kind.value.site, choice]] : [];
    }),
  );
}

export function giftSite(table: Table): string | undefined {
  return table.asked ? read(table).site : undefined;
}

export function pickSite(table: Table, site: string): void {
  write(table, { site });
}

/** By deed, each keeping nothing. */
export function sales(table: Table): Map<number, Choice> {
  return new Map(
    table.choices.flatMap((choice) => {
      const kind = highway.kindOf(choice.move);
      return kind?.case === "sell" && !kind.value.keep.length ? [[kind.value.square, choice]] : [];
    }),
  );
}

/** The sale that the player is looking at, with the chips marked to be kept. */
export function saleOf(table: Table) {
  const offered = sales(table);
  const square = table.picked.value ?? [...offered.keys()][0] ?? -1;
  const whole = offered.get(square);
  if (!whole) return undefined;
  const { keepable, sites } = highway.previewOf(whole);
  const marked = read(table).keep[square] ?? [];
  const kept = keepable.filter(({ site }) => marked.includes(site));
  const keep = kept.map(({ site }) => site);
  const choice = create(ChoiceSchema, {
    move: { game: { case: "highway", value: { kind: { case: "sell", value: { square, keep } } } } },
    proceeds: kept.reduce((left, { forgone }) => left - forgone, whole.proceeds),
  });
  return { square, choice, keepable, keep, sold: sites.filter((site) => !keep.includes(site)) };
}

export type Sale = NonNullable<ReturnType<typeof saleOf>>;

export function keepSites(table: Table, { square }: Sale, sites: string[]): void {
  write(table, { keep: { ...read(table).keep, [square]: sites } });
}

export function toggleKept(table: Table, sale: Sale, site: string): void {
  const { keep } = sale;
  const toggled = keep.includes(site) ? keep.filter((other) => other !== site) : [...keep, site];
  keepSites(table, sale, toggled);
}

/** Marks what a hint's move names. */
export function selectHint(table: Table, move: Move | undefined): void {
  const kind = highway.kindOf(move);
  if (kind?.case === "place") pickSite(table, kind.value.site);
  if (kind?.case !== "sell") return;
  table.picked.value = kind.value.square;
  write(table, { keep: { [kind.value.square]: kind.value.keep } });
}

/** The square whose card is open: the one tapped, or else the one that the prompt is about. */
export function focusOf(table: Table): number | undefined {
  const asked = highway.askedFor(table);
  const standing = asked === "buy" || asked === "build" ? highway.moverSquare(table) : undefined;
  return table.picked.value ?? standing ?? saleOf(table)?.square;
}

/** The route of that square, or else one that the site for a free chip lies on. */
export function focusedRoute(table: Table): HighwayBoard_Route | undefined {
  const site = giftSite(table) ?? "";
  return (
    highway.routeOf(highway.dataOf(table.board), focusOf(table)) ??
    highway.routesOwnFirst(table).find(({ sites }) => sites.includes(site))
  );
}
