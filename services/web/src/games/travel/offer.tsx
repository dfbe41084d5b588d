import type { TravelOffer } from "#v1/travel";
import { money, seconds } from "../../i18n/format";
import { t } from "../../i18n/template";
import { Button, type ButtonProps } from "../../ui/button";
import { useTicking } from "../../ui/hooks";
import type { AtTable } from "../game";
import { Swatch } from "./art";
import * as travel from "./view";

/** The player's open trade, made or received. */
export function OfferCard({ table, offer }: AtTable & { offer: TravelOffer }) {
  useTicking();
  const isOwn = offer.proposer === table.seat;
  const left = offer.expiresMs - table.view.timeMs - table.sinceShown();
  const { give = [], giveCash = 0, take = [], takeCash = 0 } = offer.terms ?? {};
  const given = { squares: give, cash: giveCash };
  const taken = { squares: take, cash: takeCash };
  const reply = (kind: "accept" | "decline" | "cancel", variant?: ButtonProps["variant"]) => {
    const move = travel.moveOf({ case: kind, value: { offer: offer.id } });
    const onPress = () => table.choose({ move, aside: true });
    return (
      <Button variant={variant} pending={table.isPending(move)} onPress={onPress}>
        {t(`travel.move.${kind}`)}
      </Button>
    );
  };
  return (
    <section class="offer" aria-label={t("trade.offer")}>
      <header class="spread">
        <h2 class="name">{table.say(isOwn ? "trade.to" : "trade.from", offer)}</h2>
        <b class="tag" role="timer">
          {t("seconds", { count: seconds(left) })}
        </b>
      </header>
      <div class="terms">
        <Side table={table} title={t("trade.you_get")} {...(isOwn ? taken : given)} />
        <Side table={table} title={t("trade.you_give")} {...(isOwn ? given : taken)} />
      </div>
      <div class="button-row">
        {!isOwn && reply("accept", "primary")}
        {reply(isOwn ? "cancel" : "decline")}
      </div>
    </section>
  );
}

function Side({
  table,
  title,
  squares,
  cash,
}: AtTable & { title: string; squares: number[]; cash: number }) {
  return (
    <div>
      <h3>{title}</h3>
      {cash > 0 && <p>{money(cash)}</p>}
      {squares.map((square) => (
        <p key={square}>
          <Swatch group={travel.groupOf(table, square)} /> {travel.nameOf(table, square)}
        </p>
      ))}
      {!cash && !squares.length && <p class="muted-text">{t("trade.nothing")}</p>}
    </div>
  );
}
