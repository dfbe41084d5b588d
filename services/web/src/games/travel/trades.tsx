import { type Signal, signal } from "@preact/signals";
import type { Table } from "../../table/table";
import { Button } from "../../ui/button";
import { Token } from "../../ui/token";
import { tellEvent } from "../../words/events";
import { money } from "../../words/figures";
import { t } from "../../words/template";
import type { AtTable } from "../game";
import { Swatch } from "./art";
import { OfferCard } from "./offer";
import * as travel from "./view";

const CASH_STEP = 10;
const CASH_LEAP = 50;

interface Share {
  cash: number;
  squares: number[];
}

interface Draft {
  partner: number;
  give: Share;
  take: Share;
}

const NOTHING: Share = { cash: 0, squares: [] };

// An offer that is being written outlasts the sheet, which a prompt may lower at any moment.
const drafts = new WeakMap<Table, Signal<Draft>>();

function draftOf(table: Table): Signal<Draft> {
  const draft = drafts.get(table) ?? signal({ partner: 0, give: NOTHING, take: NOTHING });
  drafts.set(table, draft);
  return draft;
}

export function Trades({ table }: AtTable) {
  const { offer, partners } = travel.ownOf(table);
  if (offer) return <OfferCard table={table} offer={offer} />;
  const updates = table.history.upTo(table.shown.value.number);
  const outcome = updates.findLast(({ own }) => own?.events.length)?.own?.events.at(-1);
  return (
    <div class="stack">
      {outcome && <p class="faint">{tellEvent(outcome, table)}</p>}
      {partners.length ? (
        <Composer table={table} partners={partners} />
      ) : (
        <p>{t("trade.nobody")}</p>
      )}
    </div>
  );
}

function Composer({ table, partners }: AtTable & { partners: number[] }) {
  const draft = draftOf(table);
  const change = (changes: Partial<Draft>) => {
    draft.value = { ...draft.value, ...changes };
  };
  const partner = partners.find((seat) => seat === draft.value.partner) ?? partners[0] ?? 0;
  const give = stillHeld(table, table.seat, draft.value.give);
  const take = stillHeld(table, partner, draft.value.take);
  const terms = {
    giveCash: give.cash,
    give: give.squares,
    takeCash: take.cash,
    take: take.squares,
  };
  const move = travel.moveOf({ case: "offer", value: { receiver: partner, terms } });
  return (
    <>
      <div class="ways partners">
        {partners.map((seat) => (
          <Button key={seat} pressed={seat === partner} onPress={() => change({ partner: seat })}>
            <Token seat={seat} />
            <span class="name">{table.seatName(seat)}</span>
          </Button>
        ))}
      </div>
      <ShareForm
        table={table}
        name="trade.you_give"
        seat={table.seat}
        share={give}
        onChange={(give) => change({ give })}
      />
      <ShareForm
        table={table}
        name="trade.you_get"
        seat={partner}
        share={take}
        onChange={(take) => change({ take })}
      />
      <Button
        look="primary"
        class="send-offer"
        disabled={![give, take].some(({ cash, squares }) => cash > 0 || squares.length > 0)}
        pending={table.isPending(move)}
        onPress={() => table.choose({ move, aside: true })}
      >
        {t("travel.move.offer")}
      </Button>
    </>
  );
}

function tradable(table: Table, seat: number): number[] {
  return travel.citiesOf(table, seat).flatMap((city) => (city.tradable ? city.square : []));
}

/** The game goes on while an offer is written, so a share is cut down to what is there now. */
function stillHeld(table: Table, seat: number, { cash, squares }: Share): Share {
  return {
    cash: Math.min(cash, travel.cashOf(table, seat)),
    squares: tradable(table, seat).filter((square) => squares.includes(square)),
  };
}

interface ShareProps extends AtTable {
  name: string;
  seat: number;
  share: Share;
  onChange(share: Share): void;
}

function ShareForm({ table, name, seat, share, onChange }: ShareProps) {
  const most = travel.cashOf(table, seat);
  const setCash = (cash: number) => onChange({ ...share, cash: Math.min(most, Math.max(0, cash)) });
  const toggle = (square: number) => {
    const others = share.squares.filter((other) => other !== square);
    onChange({ ...share, squares: share.squares.includes(square) ? others : [...others, square] });
  };
  const squares = tradable(table, seat);
  return (
    <fieldset class="share">
      <legend>
        {t(name)} <b>{money(share.cash)}</b>
      </legend>
      <div class="row">
        <Button
          icon="minus"
          label={t("trade.less")}
          onPress={() => setCash(share.cash - CASH_STEP)}
        />
        <input
          type="range"
          max={most}
          value={share.cash}
          aria-label={t("cash")}
          aria-valuetext={money(share.cash)}
          onInput={(event) => setCash(event.currentTarget.valueAsNumber)}
        />
        <Button
          icon="plus"
          label={t("trade.more")}
          onPress={() => setCash(share.cash + CASH_STEP)}
        />
        <Button onPress={() => setCash(share.cash + CASH_LEAP)}>+{money(CASH_LEAP)}</Button>
      </div>
      <div class="chips">
        {squares.map((square) => (
          <Button
            key={square}
            class="city-chip"
            pressed={share.squares.includes(square)}
            onPress={() => toggle(square)}
          >
            <Swatch group={travel.groupOf(table, square)} />
            {travel.nameOf(table, square)}
          </Button>
        ))}
        {!squares.length && <small class="faint">{t("trade.no_cities")}</small>}
      </div>
    </fieldset>
  );
}
