import type { GameEvent, Move } from "#v1/games";
import type { Event } from "#v1/table";
import { hasKey, type Scope, snakeCase, t } from "./template";

/** An event as a sentence, which is empty if it is not worth one. */
export function describeEvent({ kind }: Event, scope: Scope): string {
  if (kind.case === undefined) return "";
  if (kind.case === "game") return describeGameMessage("event", kind.value, scope);
  const keys = [`event.${snakeCase(kind.case)}`];
  if (kind.case === "paid") {
    const { reason } = kind.value;
    keys.unshift(`${scope.board.game}.paid.${reason}`, `event.paid.${reason}`);
  }
  const key = keys.find(hasKey);
  return key ? t(key, kind.value, scope) : "";
}

export function describeMove(move: Move, scope: Scope): string {
  return describeGameMessage("move", move, scope);
}

function describeGameMessage(category: string, { game }: GameEvent | Move, scope: Scope): string {
  const kind = game.value?.kind;
  return kind?.case ? t(`${game.case}.${category}.${snakeCase(kind.case)}`, kind.value, scope) : "";
}
