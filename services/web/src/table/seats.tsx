import { Control, type Seat } from "#v1/table";
import type { AtTable } from "../games/game";
import { minutes, money, shortMoney } from "../i18n/format";
import { t } from "../i18n/template";
import { classes } from "../ui/button";
import { useTicking } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Token } from "../ui/token";
import { SeatTags } from "./occupants";
import { SeatEffects } from "./seat-effects";
import "./seats.css";

export function Seats({ table }: AtTable) {
  const { seats, prompt } = table.view;
  const leaders = leadersOf(seats);
  return (
    <ul class={`seats of-${seats.length}`} aria-label={t("seats")}>
      {seats.map((state, index) => {
        const seat = index + 1;
        const leads = leaders.includes(state);
        return (
          <li
            key={seat}
            class={classes(`seat seat-${seat}`, state.bankrupt && "out", leads && "leads")}
            aria-current={prompt?.seat === seat}
          >
            <Token seat={seat} />
            <span class="sr-only">P{seat}</span>
            <bdi class="name">{table.occupantName(seat)}</bdi>
            {state.bankrupt ? (
              <b class="cash">{t("bankrupt")}</b>
            ) : (
              <>
                <Figure name="cash" amount={table.game.cash(table, seat)} />
                <Figure name="worth" amount={state.worth} />
              </>
            )}
            <span class="tags">
              {leads && (
                <span class="tag crown" title={t("seat.leader")}>
                  <Icon name="crown" />
                  <span class="sr-only">{t("seat.leader")}</span>
                </span>
              )}
              <SeatTags table={table} seat={seat} />
              <Absence table={table} state={state} />
            </span>
            <SeatEffects table={table} seat={seat} />
          </li>
        );
      })}
    </ul>
  );
}

/** Those with the highest net worth; nobody while all are level. */
function leadersOf(seats: Seat[]): Seat[] {
  const highest = Math.max(...seats.map(({ worth }) => worth));
  const leaders = seats.filter(({ worth, bankrupt }) => worth === highest && !bankrupt);
  return leaders.length < seats.length ? leaders : [];
}

/** The short form is shown where four seats share a phone's width. */
function Figure({ name, amount }: { name: "cash" | "worth"; amount: number }) {
  return (
    <span class="seat-figure">
      <small>{t(`seat.${name}`)}</small> <b class={name}>{money(amount)}</b>
      <b class="short" aria-hidden="true" data-amount={shortMoney(amount)} />
    </span>
  );
}

function Absence({ table, state }: AtTable & { state: Seat }) {
  // A replay has no holds to count down, and a bankrupt player has no turns to miss.
  if (table.ended || state.control === Control.BOT || state.bankrupt) return null;
  if (!state.connected && table.actions) return <HoldTag table={table} leftMs={state.holdLeftMs} />;
  return state.control === Control.STAND_IN ? <span class="tag alert">{t("away")}</span> : null;
}

function HoldTag({ table, leftMs }: AtTable & { leftMs: number }) {
  useTicking();
  const left = minutes(leftMs - table.wallSinceShown());
  const text = t("seat.held", { left });
  return (
    <span class="tag alert" role="timer" aria-label={text} title={text}>
      <Icon name="offline" />
      {left}
    </span>
  );
}
