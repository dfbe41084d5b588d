import type { Board } from "#v1/games";
import type { Update } from "#v1/table";
import type { Moment } from "../../table/moments";
import { dataOf } from "./view";

const HOTEL = 3;

export function moments(board: Board, before: Update, update: Update): Moment[] {
  const { groups, squares } = dataOf(board);
  const found = update.events.flatMap(({ kind }): Moment | [] => {
    const game = kind.case === "game" ? kind.value.game : undefined;
    const event = game?.case === "travel" ? game.value.kind : undefined;
    if (event?.case === "stranded") return { kind: "island", seats: [event.value.seat] };
    if (event?.case !== "built" || event.value.level !== HOTEL) return [];
    const { seat, square } = event.value;
    return { kind: "hotel", seats: [seat], squares: [square], name: squares[square]?.name };
  });
  for (const { id, name } of groups) {
    const cities = squares.flatMap(({ group }, square) => (group === id ? square : []));
    const owner = monopolist(update, cities[0]);
    if (owner && owner !== monopolist(before, cities[0])) {
      found.push({ kind: "monopoly", seats: [owner], squares: cities, name });
    }
  }
  return found;
}

function monopolist({ game }: Update, square: number | undefined): number | undefined {
  const cities = game?.game.case === "travel" ? game.game.value.cities : [];
  return cities.find((city) => city.square === square && city.monopoly)?.owner;
}
