// A board's squares in a ring, and the tokens that go round it.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/template";
import { classes } from "../ui/button";
import { Pawn } from "../ui/token";
import type { AtTable } from "./game";
import "./ring.css";

const ARROWS: Record<string, number> = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

/** What a game shows on one square. */
export interface Face {
  class: string;
  /** For screen readers. Whose tokens stand there is added. */
  label: string;
  /** The widest line of its name, so that the style can make that fit. */
  ems: number;
  content: ComponentChildren;
}

interface Props extends AtTable {
  class: string;
  faces: Face[];
  /** Each seat's square. */
  standing: number[];
  /** The square whose card is open. */
  focus: number | undefined;
  /** The middle of the board. */
  children: ComponentChildren;
}

/** Roughly how wide a line of text is. */
export function ems(line: string): number {
  return line.length * (/[가-힣]/.test(line) ? 0.92 : 0.56);
}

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

/** A position on the grid as a distance: so many depths of an edge, and so many inner cells. */
function offsetOf(position: number, side: number): [edges: number, cells: number] {
  const cells = Math.min(side - 1, Math.max(0, position - 1));
  return [position - cells, cells];
}

/** Where the feet of a square's token are, clear of its text. `place` is from 0, among `count`. */
function feetOf(square: number, side: number, place: number, count: number) {
  const { column, row } = cellOf(square, side);
  const at = (axis: "x" | "y", position: number, more = "") => {
    const [edges, cells] = offsetOf(position, side);
    return `calc(${edges} * var(--edge-${axis}) + ${cells} * var(--cell-${axis}) ${more})`;
  };
  if (row % side === 0) {
    // One token stands left of centre, clear of what is built. Several share the width.
    const across = count > 1 ? (place + 0.7) / (count + 0.4) : 0.27;
    // A bottom corner has no figure, and has another square's text above it.
    const down = `+ var(--feet-down) + ${row && column % side === 0 ? 9 : 0}px`;
    return { "--x": at("x", column + across), "--y": at("y", row, down) };
  }
  const inset = `(var(--feet-in) + ${place} * var(--piece-gap))`;
  return {
    "--x": column ? at("x", column, `+ ${inset}`) : at("x", 1, `- ${inset}`),
    "--y": at("y", row + 0.82),
  };
}

export function Ring({ table, faces, standing, focus, children, ...props }: Props) {
  const side = faces.length / 4;
  const inPlay = standing
    .map((square, index) => ({ seat: index + 1, square }))
    .filter(({ seat }) => !table.view.seats[seat - 1]?.bankrupt);
  // The board is one stop for Tab; the arrow keys go round it.
  const [stop, setStop] = useState(0);
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    if (event.key === "Escape") table.picked.value = undefined;
    const step = ARROWS[event.key];
    if (!step) return;
    event.preventDefault();
    const next = (stop + step + faces.length) % faces.length;
    event.currentTarget.querySelectorAll("button")[next]?.focus();
  };
  const drawSquare = (face: Face, square: number) => {
    const { column, row } = cellOf(square, side);
    const place = square % side === 0 ? "corner" : `side-${Math.floor(square / side)}`;
    const here = inPlay.flatMap((token) => (token.square === square ? token.seat : []));
    return (
      <button
        key={square}
        type="button"
        class={classes("square", place, face.class, here.length && "occupied")}
        style={{ gridArea: `${row + 1} / ${column + 1}`, "--ems": face.ems, "--here": here.length }}
        aria-pressed={focus === square}
        tabIndex={square === stop ? 0 : -1}
        onFocus={() => setStop(square)}
        onClick={() => {
          table.picked.value = table.picked.value === square ? undefined : square;
        }}
      >
        <span class="face" aria-hidden="true">
          {face.content}
        </span>
        <span class="sr-only">
          {here.length ? `${face.label}, ${table.say("board.here", { here })}` : face.label}
        </span>
      </button>
    );
  };
  return (
    <div
      class={`ring ${props.class}`}
      style={{ "--inner": side - 1, "--speed": table.animator.speed }}
    >
      <div class="squares" role="toolbar" aria-label={t("board")} onKeyDown={onKeyDown}>
        {faces.map(drawSquare)}
      </div>
      <Tokens table={table} side={side} inPlay={inPlay} />
      <div class="middle">{children}</div>
    </div>
  );
}

interface TokensProps extends AtTable {
  side: number;
  inPlay: { seat: number; square: number }[];
}

function Tokens({ table, side, inPlay }: TokensProps) {
  const moving = table.animator.tokens.value;
  const tokens = inPlay.map((token) => ({ ...token, ...moving[token.seat] }));
  return (
    <div class="pieces">
      {tokens.map(({ seat, square, flying }) => {
        const sameSquare = tokens.filter((other) => other.square === square);
        const place = sameSquare.findIndex((other) => other.seat === seat);
        const isTurn = table.view.prompt?.seat === seat;
        return (
          <span
            key={seat}
            class={classes(
              "piece",
              isTurn && "turn",
              seat === table.seat && "own",
              flying && "flying",
            )}
            style={feetOf(square, side, place, sameSquare.length)}
            data-square={square}
          >
            <Pawn key={square} seat={seat} />
          </span>
        );
      })}
    </div>
  );
}
