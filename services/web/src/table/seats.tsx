import { Control, type Seat } from "#v1/table";
import type { AtTable } from "../games/game";
import { minutes, money } from "../i18n/format";
import { t } from "../i18n/template";
import { classes } from "../ui/button";
import { useTicking } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { BotTag, occupantName } from "../ui/occupant";
import { Token } from "../ui/token";
import { SeatEffects } from "./seat-effects";

export function Seats({ table }: AtTable) {
  const { seats, prompt } = table.view;
  return (
    <ul class="seats" aria-label={t("seats")}>
      {seats.map((state, index) => {
        const seat = index + 1;
        const isTurn = prompt?.seat === seat;
        return (
          <li
            key={seat}
            class={classes(`seat seat-${seat}`, state.bankrupt && "out")}
            aria-current={isTurn}
          >
            <Token seat={seat} />
            <span class="sr-only">P{seat}</span>
            <bdi class="name">{occupantName(table.occupants[index])}</bdi>
            <b class="cash">
              {state.bankrupt ? t("bankrupt") : money(table.game.cash(table, seat))}
            </b>
            <span class="tags">
              {seat === table.seat && <span class="tag you">{t("you")}</span>}
              {state.control !== Control.HUMAN && <BotTag />}
              <Absence table={table} state={state} />
            </span>
            <SeatEffects table={table} seat={seat} />
          </li>
        );
      })}
    </ul>
  );
}

function Absence({ table, state }: AtTable & { state: Seat }) {
  if (table.ended || state.control === Control.BOT) return null;
  if (!state.connected) return <HoldTag table={table} leftMs={state.holdLeftMs} />;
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
