import { type Signal, signal } from "@preact/signals";
import { describeEvent } from "../../i18n/events";
import { money } from "../../i18n/format";
import { t } from "../../i18n/template";
import type { Table } from "../../table/table";
import { Button } from "../../ui/button";
import { Token } from "../../ui/token";
import type { AtTable } from "../game";
import { Swatch } from "./art";
import { OfferCard } from "./offer";
import * as travel from "./view";

const CASH_STEP = 10;
const CASH_BIG_STEP = 50;

interface TradeSide {
  cash: number;
  squares: number[];
}

interface Draft {
  partner: number;
  give: TradeSide;
  take: TradeSide;
}

const NOTHING: TradeSide = { cash: 0, squares: [] };

// A draft is kept outside the sheet, which a prompt may close at any moment.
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
      {outcome && <p class="muted-text">{describeEvent(outcome, table)}</p>}
      {partners.length ? (
        <OfferForm table={table} partners={partners} />
      ) : (
        <p>{t("trade.nobody")}</p>
      )}
    </div>
  );
}

function OfferForm({ table, partners }: AtTable & { partners: number[] }) {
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
      <div class="button-row partners">
        {partners.map((seat) => (
          <Button key={seat} pressed={seat === partner} onPress={() => change({ partner: seat })}>
            <Token seat={seat} />
            <span class="name">{table.seatName(seat)}</span>
          </Button>
        ))}
      </div>
      <TradeSideForm
        table={table}
        name="trade.you_give"
        seat={table.seat}
        side={give}
        onChange={(give) => change({ give })}
      />
      <TradeSideForm
        table={table}
        name="trade.you_get"
        seat={partner}
        side={take}
        onChange={(take) => change({ take })}
      />
      <Button
        variant="primary"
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

/** The game goes on during a draft, so clamp each side to what its seat still holds. */
function stillHeld(table: Table, seat: number, { cash, squares }: TradeSide): TradeSide {
  return {
    cash: Math.min(cash, travel.cashOf(table, seat)),
    squares: tradable(table, seat).filter((square) => squares.includes(square)),
  };
}

interface TradeSideProps extends AtTable {
  name: string;
  seat: number;
  side: TradeSide;
  onChange(side: TradeSide): void;
}

function TradeSideForm({ table, name, seat, side, onChange }: TradeSideProps) {
  const most = travel.cashOf(table, seat);
  const setCash = (cash: number) => onChange({ ...side, cash: Math.min(most, Math.max(0, cash)) });
  const toggle = (square: number) => {
    const others = side.squares.filter((other) => other !== square);
    onChange({ ...side, squares: side.squares.includes(square) ? others : [...others, square] });
  };
  const squares = tradable(table, seat);
  return (
    <fieldset class="trade-side">
      <legend>
        {t(name)} <b>{money(side.cash)}</b>
      </legend>
      <div class="row">
        <Button
          icon="minus"
          label={t("trade.less")}
          onPress={() => setCash(side.cash - CASH_STEP)}
        />
        <input
          type="range"
          max={most}
          value={side.cash}
          aria-label={t("cash")}
          aria-valuetext={money(side.cash)}
          onInput={(event) => setCash(event.currentTarget.valueAsNumber)}
        />
        <Button
          icon="plus"
          label={t("trade.more")}
          onPress={() => setCash(side.cash + CASH_STEP)}
        />
        <Button onPress={() => setCash(side.cash + CASH_BIG_STEP)}>+{money(CASH_BIG_STEP)}</Button>
      </div>
      <div class="chips">
        {squares.map((square) => (
          <Button
            key={square}
            class="city-chip"
            pressed={side.squares.includes(square)}
            onPress={() => toggle(square)}
          >
            <Swatch group={travel.groupOf(table, square)} />
            {travel.nameOf(table, square)}
          </Button>
        ))}
        {!squares.length && <small class="muted-text">{t("trade.no_cities")}</small>}
      </div>
    </fieldset>
  );
}
