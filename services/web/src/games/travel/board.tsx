import { useEffect, useState } from "preact/hooks";
import { Happenings } from "../../table/happenings";
import { classes } from "../../ui/button";
import { Token } from "../../ui/token";
import { money, shortMoney } from "../../words/figures";
import { t } from "../../words/template";
import type { AtTable } from "../game";
import { Building, Picture } from "./art";
import { DebtWindow } from "./debt";
import { OfferCard } from "./offer";
import { SquareCard } from "./square-card";
import { kindName } from "./texts";
import * as travel from "./view";

const ARROWS: Record<string, number> = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

/** Where a square is on the grid, from 0: Start at the bottom left, and on clockwise. */
function cellOf(square: number, side: number) {
  const along = square % side;
  const cells = [
    { column: 0, row: side - along },
    { column: along, row: 0 },
    { column: side, row: along },
    { column: side - along, row: side },
  ];
  return cells[Math.floor(square / side)] ?? { column: 0, row: side };
}

export function Board({ table }: AtTable) {
  const { squares } = travel.dataOf(table.board);
  // The board is one stop for Tab; the arrow keys go round it.
  const [stop, setStop] = useState(0);
  const targets = travel.targetsOf(table);
  const hinted = travel.squareOf(table.hinted);
  useEffect(() => {
    if (hinted !== undefined) table.picked.value = hinted;
  }, [table.hinted]);
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    if (event.key === "Escape") table.picked.value = undefined;
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const next = (stop + step + squares.length) % squares.length;
    event.currentTarget.querySelectorAll("button")[next]?.focus();
  };
  return (
    <div
      class="travel-board"
      style={{ "--inner": squares.length / 4 - 1, "--speed": table.stage.speed }}
    >
      <div class="squares" role="toolbar" aria-label={t("board")} onKeyDown={onKeyDown}>
        {squares.map((_, square) => (
          <Square
            key={square}
            table={table}
            square={square}
            isTarget={targets.includes(square)}
            isStop={square === stop}
            onFocus={() => setStop(square)}
          />
        ))}
      </div>
      <Tokens table={table} />
      <Middle table={table} />
    </div>
  );
}

interface SquareProps extends AtTable {
  square: number;
  isTarget: boolean;
  isStop: boolean;
  onFocus(): void;
}

function Square({ table, square, isTarget, isStop, onFocus }: SquareProps) {
  const { squares } = travel.dataOf(table.board);
  const side = squares.length / 4;
  const { column, row } = cellOf(square, side);
  const { kind = 0, amount = 0 } = squares[square] ?? {};
  const name = travel.nameOf(table, square);
  const group = travel.groupOf(table, square);
  const city = travel.cityOf(table, square);
  const isWide = column % side === 0;
  const figure = city?.toll ?? group?.price ?? amount;
  const here = table.seats.filter(
    (seat) => travel.viewOf(table).players[seat - 1]?.square === square && isInPlay(table, seat),
  );
  const label = [
    name,
    city ? table.say("travel.owned", city) : figure > 0 && money(figure),
    here.length > 0 && table.say("travel.here", { here }),
  ];
  return (
    <button
      type="button"
      class={classes(
        `square kind-${kindName(kind)}`,
        square % side === 0 ? "corner" : `side-${Math.floor(square / side)}`,
        city && `owned seat-${city.owner}`,
        isTarget && "target",
      )}
      style={{
        gridArea: `${row + 1} / ${column + 1}`,
        "--ems": Math.max(...(isWide ? [name] : name.split(" ")).map(ems)),
      }}
      aria-label={label.filter(Boolean).join(", ")}
      aria-pressed={travel.focusOf(table) === square}
      tabIndex={isStop ? 0 : -1}
      onFocus={onFocus}
      onClick={() => {
        table.picked.value = table.picked.value === square ? undefined : square;
      }}
    >
      {group ? (
        <span class={`band pattern-${group.pattern}`}>
          {city && <Token seat={city.owner} />}
          {city && <Building key={city.level} level={city.level} />}
        </span>
      ) : (
        <Picture kind={kindName(kind)} />
      )}
      <span class="place">{name}</span>
      {group && (
        <span class="figure">
          <span class="long">{money(figure)}</span>
          <span class="short">{shortMoney(figure)}</span>
        </span>
      )}
    </button>
  );
}

/** Roughly how wide a line of a name is, so that the style can make it fit. */
function ems(line: string): number {
  return line.length * (/[가-힣]/.test(line) ? 0.92 : 0.56);
}

function isInPlay(table: AtTable["table"], seat: number): boolean {
  return !table.view.seats[seat - 1]?.bankrupt;
}

function Tokens({ table }: AtTable) {
  const side = travel.dataOf(table.board).squares.length / 4;
  const moving = table.stage.tokens.value;
  const tokens = travel
    .viewOf(table)
    .players.map(({ square }, index) => ({ seat: index + 1, square, ...moving[index + 1] }))
    .filter(({ seat }) => isInPlay(table, seat));
  return (
    <div class="pieces">
      {tokens.map(({ seat, square, flying }) => {
        const { column, row } = cellOf(square, side);
        const crowd = tokens.filter((other) => other.square === square);
        const fan = crowd.findIndex((other) => other.seat === seat) - (crowd.length - 1) / 2;
        // A token stands on its square's inner edge, clear of the name; on a corner, within it.
        const isCorner = square % side === 0;
        const offset = (cell: number) => Math.min(side - 1, Math.max(0, cell - 0.5));
        const outward = (cell: number) => (cell === 0 ? -1 : cell === side ? 1 : 0);
        const isUpright = column % side === 0 && !isCorner;
        const style = {
          "--x": offset(column),
          "--y": offset(row),
          "--nudge-x": (isUpright ? 0 : fan * 0.55) + outward(column) * (isCorner ? 1 : -0.28),
          "--nudge-y": (isUpright ? fan * 0.55 : 0) + outward(row) * (isCorner ? 1 : -0.28),
        };
        const isTurn = table.view.prompt?.seat === seat;
        return (
          <span
            key={seat}
            class={classes("piece", isTurn && "turn", flying && "flying")}
            style={style}
            data-square={square}
          >
            <Token key={square} seat={seat} />
          </span>
        );
      })}
    </div>
  );
}

/** The middle of the board holds the dice, and over them whatever needs the player most. */
function Middle({ table }: AtTable) {
  const { debt } = travel.viewOf(table);
  const { offer } = travel.ownOf(table);
  const focus = travel.focusOf(table);
  const isTapped = table.picked.value !== undefined;
  let card = focus === undefined ? null : <SquareCard table={table} square={focus} />;
  if (!isTapped && offer?.receiver === table.seat) card = <OfferCard table={table} offer={offer} />;
  if (!isTapped && debt && table.asked) card = <DebtWindow table={table} debt={debt} />;
  return (
    <div class={classes("middle", card && "covered", isTapped && "tapped")}>
      {card && <div class="paper centre-card">{card}</div>}
      <Happenings table={table} />
    </div>
  );
}
