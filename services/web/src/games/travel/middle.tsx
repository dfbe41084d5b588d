import { EventOverlay } from "../../table/event-overlay";
import type { Table } from "../../table/table";
import { showsUpcoming, Upcoming } from "../../table/upcoming";
import { classes } from "../../ui/button";
import type { AtTable } from "../game";
import { DebtCard } from "./debt";
import { OfferCard } from "./offer";
import { upcoming } from "./outlook";
import { SquareCard } from "./square-card";
import * as travel from "./view";

/** The middle of the board: the dice, and over them a card or the squares ahead. */
export function Middle({ table }: AtTable) {
  const looksAhead = showsUpcoming(table);
  const card = !looksAhead && cardOf(table);
  const isLarge =
    table.picked.value !== undefined || !!travel.viewOf(table).debt || !!travel.ownOf(table).offer;
  return (
    <div class={classes("globe", card && "covered", card && isLarge && "filled")}>
      {card && <div class="paper centre-card">{card}</div>}
      {looksAhead && <Upcoming table={table} squares={upcoming(table)} />}
      <EventOverlay table={table} />
    </div>
  );
}

/** An offer never displaces a card that the player is using. The sheet's tab shows it meanwhile. */
function cardOf(table: Table) {
  const { debt } = travel.viewOf(table);
  const { offer } = travel.ownOf(table);
  const focus = travel.focusOf(table);
  if (focus !== undefined) return <SquareCard table={table} square={focus} />;
  if (debt && table.asked) return <DebtCard table={table} debt={debt} />;
  return offer?.receiver === table.seat && <OfferCard table={table} offer={offer} />;
}
