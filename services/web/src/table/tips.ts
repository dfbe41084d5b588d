// Which lesson of a first game is due: how to win, and then a tip at each thing that is new.
import { signal } from "@preact/signals";
import { Control } from "#v1/table";
import { localName } from "../i18n/language";
import { hasKey } from "../i18n/template";
import { stored } from "../storage";
import type { Table } from "./table";

export interface Tip {
  topic: string;
  /** The prompt that it explains, if it is about one. */
  prompt?: number;
  /** The special square that it explains. */
  square?: number;
}

export const tipsOn = stored("tips", true);
/** As GAME.TOPIC. */
const seen = stored<string[]>("tips-seen", []);
export const currentTip = signal<Tip | undefined>(undefined);

export function isDue(table: Table, topic: string): boolean {
  const { control, bankrupt } = table.view.seats[table.seat - 1] ?? {};
  const isPlaying = control === Control.HUMAN && !bankrupt && !table.ended;
  const name = `${table.board.game}.${topic}`;
  return isPlaying && tipsOn.value && hasKey(`tip.${name}`) && !seen.value.includes(name);
}

export function markSeen(table: Table, topic: string): void {
  seen.value = [...new Set([...seen.peek(), `${table.board.game}.${topic}`])];
}

export function dismissTip(table: Table): void {
  const tip = currentTip.peek();
  if (tip) markSeen(table, tip.topic);
  currentTip.value = undefined;
}

/** Turning them on again begins the lessons afresh. */
export function setTipsOn(on: boolean): void {
  if (on) seen.value = [];
  tipsOn.value = on;
  currentTip.value = undefined;
}

/** The first tip that the shown update calls for. */
export function nextTip(table: Table): Tip | undefined {
  const { seat } = table;
  const { prompt } = table.view;
  const tips = table.shown.value.events.flatMap(({ kind }): Tip[] => {
    if (kind.case === "paid" && kind.value.reason === "toll") {
      return [kind.value.payer, kind.value.payee].includes(seat) ? [{ topic: "toll" }] : [];
    }
    if ((kind.case !== "walked" && kind.case !== "jumped") || kind.value.seat !== seat) return [];
    const { square } = kind.value;
    return table.game.specialSquare?.(table, square) ? [{ topic: "special", square }] : [];
  });
  if (prompt && table.asked) tips.push({ topic: prompt.kind, prompt: prompt.id });
  return tips.find(({ topic }) => isDue(table, topic));
}

export function describeTip(table: Table, { topic, square = 0 }: Tip): string {
  const name = localName(table.board.names[`square.${square}`]);
  const effect = topic === "special" && table.game.specialSquare?.(table, square);
  return table.say(`tip.${table.board.game}.${topic}`, { name, effect });
}
