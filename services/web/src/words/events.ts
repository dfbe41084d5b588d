import type { GameEvent, Move } from "#v1/games";
import type { Event } from "#v1/table";
import { has, type Scope, snake, t } from "./template";

/** An event as a sentence, which is empty if it is not worth one. */
export function tellEvent({ kind }: Event, scope: Scope): string {
  if (kind.case === undefined) return "";
  if (kind.case === "game") return tellOwn("event", kind.value, scope);
  const keys = [`event.${snake(kind.case)}`];
  if (kind.case === "paid") {
    const { reason } = kind.value;
    keys.unshift(`${scope.board.game}.paid.${reason}`, `event.paid.${reason}`);
  }
  const key = keys.find(has);
  return key ? t(key, kind.value, scope) : "";
}

export function tellMove(move: Move, scope: Scope): string {
  return tellOwn("move", move, scope);
}

function tellOwn(sort: string, { game }: GameEvent | Move, scope: Scope): string {
  const kind = game.value?.kind;
  return kind?.case ? t(`${game.case}.${sort}.${snake(kind.case)}`, kind.value, scope) : "";
}
