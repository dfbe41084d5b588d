import type { Board } from "#v1/games";
import type { Update } from "#v1/table";
import type { Moment } from "../../table/moments";
import { dataOf } from "./view";

export function moments(board: Board, before: Update, update: Update): Moment[] {
  const { routes, squares } = dataOf(board);
  return routes.flatMap(({ id, name }, route) => {
    const holder = completedBy(update, route);
    if (!holder || holder === completedBy(before, route)) return [];
    const deed = squares.findIndex((square) => square.route === id);
    return { kind: "route", seats: [holder], squares: [deed], name };
  });
}

function completedBy({ game }: Update, route: number): number | undefined {
  const view = game?.game.case === "highway" ? game.game.value : undefined;
  return view?.emptySites[route] === 0 ? view.routeHolders[route] : undefined;
}
