// The offer that the player is writing. It is kept outside the form, which may close at any moment.
import { type Signal, signal } from "@preact/signals";
import type { Event } from "#v1/table";
import type { Table } from "../../table/table";

export interface TradeSide {
  cash: number;
  squares: number[];
}

export interface Draft {
  partner: number;
  give: TradeSide;
  take: TradeSide;
}

export const NOTHING: TradeSide = { cash: 0, squares: [] };

/** `update` is the number of the one that was shown at the last change. */
const saved = new WeakMap<Table, Signal<{ draft: Draft; update: number } | undefined>>();

/** The other seats that are still in play. */
export function opponentsOf(table: Table): number[] {
  return table.seats.filter((seat) => seat !== table.seat && !table.view.seats[seat - 1]?.bankrupt);
}

/** Empty again once the player has traded with its partner, or the partner is bankrupt. */
export function draftOf(table: Table): Draft {
  const opponents = opponentsOf(table);
  const { draft, update = 0 } = savedOf(table).value ?? {};
  if (!draft || !opponents.includes(draft.partner)) {
    return { partner: opponents[0] ?? 0, give: NOTHING, take: NOTHING };
  }
  const hasTraded = table.history
    .upTo(table.shown.value.number)
    .filter(({ number }) => number > update)
    .flatMap((later) => table.history.eventsOf(later))
    .some(isTradeWith(draft.partner));
  return hasTraded ? { partner: draft.partner, give: NOTHING, take: NOTHING } : draft;
}

export function changeDraft(table: Table, changes: Partial<Draft>): void {
  const draft = { ...draftOf(table), ...changes };
  savedOf(table).value = { draft, update: table.shown.value.number };
}

function savedOf(table: Table) {
  const value = saved.get(table) ?? signal(undefined);
  saved.set(table, value);
  return value;
}

function isTradeWith(partner: number) {
  return ({ kind }: Event) => {
    const game = kind.case === "game" ? kind.value.game : undefined;
    const event = game?.case === "travel" ? game.value.kind : undefined;
    return (
      event?.case === "accepted" && [event.value.proposer, event.value.receiver].includes(partner)
    );
  };
}
