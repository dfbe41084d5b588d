import { t } from "../../i18n/template";
import { Button, classes } from "../../ui/button";
import { Token } from "../../ui/token";
import type { AtTable } from "../game";
import { Emblem } from "./art";
import { deedName } from "./texts";
import * as highway from "./view";

export function Holdings({ table, seat }: AtTable & { seat: number }) {
  const data = highway.dataOf(table.board);
  const { players, emptySites, routeHolders, completeRoutes, goal } = highway.viewOf(table);
  const player = players[seat - 1];
  const drawDeed = (square: number) => {
    const index = data.routes.findIndex(({ id }) => id === data.squares[square]?.route);
    const route = data.routes[index];
    const empty = emptySites[index] ?? 0;
    const isComplete = routeHolders[index] === seat && !empty;
    return (
      <Button
        key={square}
        class={classes("deed-chip", isComplete && "complete")}
        onPress={() => {
          table.picked.value = square;
        }}
      >
        <Emblem square={data.squares[square]} number={route?.number} />
        <span>
          {deedName(data, square)}
          {route && (
            <small>
              {t(isComplete ? "highway.complete" : "highway.filled", {
                filled: route.sites.length - empty,
                all: route.sites.length,
              })}
            </small>
          )}
        </span>
      </Button>
    );
  };
  return (
    <div class={`chips seat-${seat}`}>
      {highway.deedsOf(table, seat).map(drawDeed)}
      {goal > 0 && (
        <span class="tag">{t("highway.progress", { count: completeRoutes[seat - 1], goal })}</span>
      )}
      {!!player?.passes && <span class="tag">{t("highway.passes", player)}</span>}
      {!!player?.resting && <span class="tag alert">{t("highway.resting", player)}</span>}
    </div>
  );
}

/** How near each seat is to the goal, in a game that has one. */
export function Progress({ table }: AtTable) {
  const { completeRoutes, goal } = highway.viewOf(table);
  if (!goal) return null;
  return (
    <figure class="progress">
      <figcaption>{t("highway.race")}</figcaption>
      <ul>
        {completeRoutes.map((count, index) => (
          <li key={index} class={`seat-${index + 1}`}>
            <Token seat={index + 1} />
            <span class="pips" style={{ "--count": count, "--goal": goal }} />
            <span class="sr-only">{table.seatName(index + 1)}</span>
            <b>
              {count}/{goal}
            </b>
          </li>
        ))}
      </ul>
    </figure>
  );
}
