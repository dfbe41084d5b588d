import { describeEvent } from "../../i18n/events";
import { money, shortMoney } from "../../i18n/format";
import { t } from "../../i18n/template";
import type { Table } from "../../table/table";
import { Button } from "../../ui/button";
import { Token } from "../../ui/token";
import type { AtTable } from "../game";
import { Swatch } from "./art";
import { changeDraft, type Draft, draftOf, NOTHING, opponentsOf, type TradeSide } from "./draft";
import { OfferCard } from "./offer";
import * as travel from "./view";

const CASH_STEP = 10;
const CASH_BIG_STEP = 50;

export function Trades({ table }: AtTable) {
  const { offer } = travel.ownOf(table);
  if (offer) return <OfferCard table={table} offer={offer} />;
  const updates = table.history.upTo(table.shown.value.number);
  const outcome = updates.findLast(({ own }) => own?.events.length)?.own?.events.at(-1);
  const canTrade = !table.ended && !table.view.seats[table.seat - 1]?.bankrupt;
  return (
    <div class="stack trade-form">
      {outcome && <p class="muted-text">{describeEvent(outcome, table)}</p>}
      {canTrade ? <OfferForm table={table} /> : <p>{t("trade.nobody")}</p>}
    </div>
  );
}

function OfferForm({ table }: AtTable) {
  const draft = draftOf(table);
  const { partner, give, take } = draft;
  const terms = {
    giveCash: give.cash,
    give: give.squares,
    takeCash: take.cash,
    take: take.squares,
  };
  const move = travel.moveOf({ case: "offer", value: { receiver: partner, terms } });
  const obstacle = obstacleTo(table, draft);
  const isEmpty = [give, take].every(({ cash, squares }) => !cash && !squares.length);
  return (
    <>
      <div class="button-row partners">
        {opponentsOf(table).map((seat) => (
          <Button
            key={seat}
            pressed={seat === partner}
            onPress={() => seat !== partner && changeDraft(table, { partner: seat, take: NOTHING })}
          >
            <Token seat={seat} />
            <span class="name">{table.seatName(seat)}</span>
          </Button>
        ))}
      </div>
      {obstacle && (
        <p class="warning" role="status">
          {obstacle}
        </p>
      )}
      <TradeSideForm
        table={table}
        name="trade.you_give"
        seat={table.seat}
        side={give}
        onChange={(give) => changeDraft(table, { give })}
      />
      <TradeSideForm
        table={table}
        name="trade.you_get"
        seat={partner}
        side={take}
        onChange={(take) => changeDraft(table, { take })}
      />
      <Button
        variant="primary"
        class="send-offer"
        disabled={isEmpty || !!obstacle}
        pending={table.isPending(move)}
        onPress={() => table.choose({ move, aside: true })}
      >
        <span>
          {t("travel.move.offer")}
          {!isEmpty && (
            <small>
              {t("trade.worth", { give: worthOf(table, give), take: worthOf(table, take) })}
            </small>
          )}
        </span>
      </Button>
    </>
  );
}

/** The game goes on during a draft. That never changes its terms, but may keep it from being sent. */
function obstacleTo(table: Table, { partner, give, take }: Draft): string | undefined {
  const sides = [[table.seat, give] as const, [partner, take] as const];
  for (const [seat, { cash, squares }] of sides) {
    if (cash > travel.cashOf(table, seat)) return table.say("trade.lacks_cash", { seat, cash });
    const square = squares.find((each) => !tradable(table, seat).includes(each));
    if (square !== undefined) return table.say("trade.lacks_city", { seat, square });
  }
  if (travel.ownOf(table).partners.includes(partner)) return undefined;
  return table.say("trade.unavailable", { seat: partner });
}

function tradable(table: Table, seat: number): number[] {
  return travel.citiesOf(table, seat).flatMap((city) => (city.tradable ? city.square : []));
}

function worthOf(table: Table, { cash, squares }: TradeSide): number {
  return squares.reduce((sum, square) => sum + priceOf(table, square), cash);
}

function priceOf(table: Table, square: number): number {
  return travel.groupOf(table, square)?.price ?? 0;
}

interface TradeSideProps extends AtTable {
  name: string;
  seat: number;
  side: TradeSide;
  onChange(side: TradeSide): void;
}

function TradeSideForm({ table, name, seat, side, onChange }: TradeSideProps) {
  const purse = travel.cashOf(table, seat);
  const setCash = (cash: number) => onChange({ ...side, cash: Math.min(purse, Math.max(0, cash)) });
  const toggle = (square: number) => {
    const others = side.squares.filter((other) => other !== square);
    onChange({ ...side, squares: side.squares.includes(square) ? others : [...others, square] });
  };
  const squares = [...new Set([...tradable(table, seat), ...side.squares])].sort((a, b) => a - b);
  return (
    <fieldset class="trade-side">
      <legend class="spread">
        <span>
          {t(name)} <b>{money(side.cash)}</b>
        </span>
        <span class="purse">
          <Token seat={seat} /> {t("cash.is", { cash: purse })}
        </span>
      </legend>
      <div class="row">
        <Button
          repeatable
          icon="minus"
          label={t("trade.less")}
          onPress={() => setCash(side.cash - CASH_STEP)}
        />
        <input
          type="range"
          max={Math.ceil(Math.max(purse, side.cash) / CASH_STEP) * CASH_STEP}
          step={CASH_STEP}
          value={side.cash}
          aria-label={t("cash")}
          aria-valuetext={money(side.cash)}
          onInput={(event) => setCash(event.currentTarget.valueAsNumber)}
        />
        <Button
          repeatable
          icon="plus"
          label={t("trade.more")}
          onPress={() => setCash(side.cash + CASH_STEP)}
        />
        <Button repeatable class="big-step" onPress={() => setCash(side.cash + CASH_BIG_STEP)}>
          +{money(CASH_BIG_STEP)}
        </Button>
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
            <span>
              {travel.nameOf(table, square)}{" "}
              <small>{t("upcoming.price", { amount: shortMoney(priceOf(table, square)) })}</small>
            </span>
          </Button>
        ))}
        {!squares.length && <small class="muted-text">{t("trade.no_cities")}</small>}
      </div>
    </fieldset>
  );
}
