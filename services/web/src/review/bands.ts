// The shape of the graph, for the screen and the picture: a band for each seat, as thick as its chance.
import type { Review, Review_Turn } from "#v1/review";

export interface Band {
  seat: number;
  /** SVG paths, in a box of the given size. */
  area: string;
  edge: string;
  /** The middle of the band as the game begins, from the top. */
  startY: number;
}

/** `lowest` is the seat at the bottom, whose chance can be read off the scale. */
export function bandsOf({ turns, seats }: Review, lowest: number, width: number, height: number) {
  const order = [lowest, ...seats.flatMap(({ seat }) => (seat === lowest ? [] : seat))];
  const y = ({ chances }: Review_Turn, count: number) =>
    height * order.slice(0, count).reduce((rest, seat) => rest - (chances[seat - 1] ?? 0), 1);
  const line = (count: number) =>
    turns.map(
      (turn, at) => `${(width * along(turns, at)).toFixed(1)} ${y(turn, count).toFixed(1)}`,
    );
  return order.map((seat, index): Band => {
    const edge = `M${line(index + 1).join("L")}`;
    const startY = turns[0] ? (y(turns[0], index) + y(turns[0], index + 1)) / 2 : 0;
    return { seat, edge, area: `${edge}L${line(index).reverse().join("L")}Z`, startY };
  });
}

/** How far through the game a turn is, from 0 to 1. */
export function along(turns: Review_Turn[], index: number): number {
  return index / Math.max(1, turns.length - 1);
}

/** The first turn whose chances show what an update did. */
export function turnAfter(turns: Review_Turn[], update: number): number {
  const index = turns.findIndex((turn) => turn.update >= update);
  return index < 0 ? turns.length - 1 : index;
}
