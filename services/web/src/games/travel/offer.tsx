import type { TravelOffer } from "#v1/travel";
import { money, seconds, shortMoney } from "../../i18n/format";
import { t } from "../../i18n/template";
import type { Table } from "../../table/table";
import { Button, type ButtonProps } from "../../ui/button";
import { useTicking } from "../../ui/hooks";
import type { AtTable } from "../game";
import { Swatch } from "./art";
import type { TradeSide } from "./draft";
import * as travel from "./view";

/** The player's open trade, made or received. */
export function OfferCard({ table, offer }: AtTable & { offer: TravelOffer }) {
  const isOwn = offer.proposer === table.seat;
  const { gets, gives } = sidesOf(table, offer);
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
    <section key={offer.id} class="offer" aria-label={t("trade.offer")}>
      <header class="spread">
        <h2 class="name">{table.say(isOwn ? "trade.to" : "trade.from", offer)}</h2>
        <TimeLeft table={table} offer={offer} />
      </header>
      <div class="terms">
        <Side table={table} title={t("trade.you_get")} {...gets} />
        <Side table={table} title={t("trade.you_give")} {...gives} />
      </div>
      <div class="button-row">
        {!isOwn && reply("accept", "primary")}
        {reply(isOwn ? "cancel" : "decline")}
      </div>
    </section>
  );
}

export function OfferSummary({ table }: AtTable) {
  const { offer } = travel.ownOf(table);
  if (!offer) return null;
  const { gets, gives } = sidesOf(table, offer);
  const list = ({ cash, squares }: TradeSide) =>
    [
      ...squares.map((square) => travel.nameOf(table, square)),
      ...(cash ? [shortMoney(cash)] : []),
    ].join(", ") || t("trade.nothing");
  return (
    <>
      <span class="offer-summary">
        <b class="name">
          {table.say(offer.proposer === table.seat ? "trade.to" : "trade.from", offer)}
        </b>{" "}
        <span class="name">{t("trade.summary", { gets: list(gets), gives: list(gives) })}</span>
      </span>
      <TimeLeft table={table} offer={offer} />
    </>
  );
}

/** The terms as the player sees them. */
function sidesOf(table: Table, { proposer, terms }: TravelOffer) {
  const given = { squares: terms?.give ?? [], cash: terms?.giveCash ?? 0 };
  const taken = { squares: terms?.take ?? [], cash: terms?.takeCash ?? 0 };
  return proposer === table.seat ? { gets: taken, gives: given } : { gets: given, gives: taken };
}

function TimeLeft({ table, offer }: AtTable & { offer: TravelOffer }) {
  useTicking();
  const left = offer.expiresMs - table.view.timeMs - table.sinceShown();
  return (
    <b class="tag" role="timer">
      {t("seconds", { count: seconds(left) })}
    </b>
  );
}

function Side({ table, title, squares, cash }: AtTable & TradeSide & { title: string }) {
  return (
    <div>
      <h3>{title}</h3>
      {cash > 0 && <p>{money(cash)}</p>}
      {squares.map((square) => (
        <p key={square}>
          <Swatch group={travel.groupOf(table, square)} /> {travel.nameOf(table, square)}{" "}
          <small>{t("price.is", travel.groupOf(table, square))}</small>
        </p>
      ))}
      {!cash && !squares.length && <p class="muted-text">{t("trade.nothing")}</p>}
    </div>
  );
}
