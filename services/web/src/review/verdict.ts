// Chooses the sentence that says why a seat won or lost. Its figures are whole percents of a win.
import type { Review_Seat } from "#v1/review";

/** Luck of less than this, either way, is called about even. */
const EVEN_LUCK = 10;
/** From this share of the way from the opening chance to the result, luck did most of it. */
const MOSTLY = 0.6;

type Figures = Pick<Review_Seat, "opening" | "luck" | "cardLuck" | "result" | "playMargin">;

/** As shown, they still add up: `opening` + `luck` + `play` = `result`. */
export interface Breakdown {
  opening: number;
  luck: number;
  dice: number;
  cards: number;
  play: number;
  result: number;
  margin: number;
}

export function percent(fraction: number): number {
  return Math.round(fraction * 100);
}

/** Such as +12% or −3%. */
export function signed(points: number): string {
  return `${points > 0 ? "+" : points < 0 ? "−" : ""}${Math.abs(points)}%`;
}

export function breakdownOf(seat: Figures): Breakdown {
  const [opening, luck, result] = [percent(seat.opening), percent(seat.luck), percent(seat.result)];
  const [cards, margin] = [percent(seat.cardLuck), percent(seat.playMargin)];
  const play = result - opening - luck;
  return { opening, luck, dice: luck - cards, cards, play, result, margin };
}

/** Play counted for more than it usually does between equal players. */
export function isClear({ play, margin }: Pick<Breakdown, "play" | "margin">): boolean {
  return Math.abs(play) > margin;
}

/** The catalogue's key. A sentence that rests on play has a form with "may", for when it is unclear. */
export function verdictKey(breakdown: Breakdown): string {
  const { result, luck, play } = breakdown;
  if (result > 0 && result < 100) return `review.verdict.tied.${luckWord(luck)}`;
  const [outcome, sign] = result ? ["won", 1] : ["lost", -1];
  const [luckShare, playShare] = [luck * sign, play * sign];
  const key = `review.verdict.${outcome}`;
  if (luckShare >= MOSTLY * (luckShare + playShare))
    return playShare < 0 && isClear(breakdown) ? `${key}.luck_despite_play` : `${key}.luck`;
  const isSure = isClear(breakdown) && playShare > luckShare;
  return `${key}.play.${luckWord(luck)}${isSure ? "" : ".maybe"}`;
}

export function luckWord(luck: number): "kind" | "unkind" | "even" {
  if (Math.abs(luck) < EVEN_LUCK) return "even";
  return luck > 0 ? "kind" : "unkind";
}
