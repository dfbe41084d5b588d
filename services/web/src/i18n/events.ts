import type { Move } from "#v1/games";
import type { Event } from "#v1/table";
import { hasKey, type Scope, snakeCase, t } from "./template";

/** An event as a sentence, which is empty if it is not worth one. */
export function describeEvent(event: Event, scope: Scope): string {
  const { kind } = event;
  const inner = kind.case === "game" ? kind.value.game.value?.kind : kind;
  if (!inner?.case) return "";
  const [game, name] = [scope.board.game, snakeCase(inner.case)];
  const key = kind.case === "game" ? `${game}.event.${name}` : `event.${name}`;
  // An event's reason may have a sentence of its own, in this game or in all.
  const reason = "reason" in inner.value ? inner.value.reason : "";
  const found = [`${game}.${name}.${reason}`, `${key}.${reason}`, key].find(hasKey);
  const sentence = found ? t(found, inner.value, scope) : "";
  const detail = scope.eventDetail?.(event);
  return sentence.charAt(0).toUpperCase() + sentence.slice(1) + (detail ? ` ${detail}` : "");
}

export function describeMove({ game }: Move, scope: Scope): string {
  const kind = game.value?.kind;
  return kind?.case ? t(`${game.case}.move.${snakeCase(kind.case)}`, kind.value, scope) : "";
}
