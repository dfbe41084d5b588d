// A seat's verdict and figures as they are shown, in whole percents of a win.
import { Review_Certainty, type Review_Seat, Review_Verdict } from "#v1/review";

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

/** The catalogue's key. */
export function verdictKey({ verdict }: Pick<Review_Seat, "verdict">): string {
  return `review.verdict.${Review_Verdict[verdict]?.toLowerCase()}`;
}

export function certaintyKey({ certainty }: Pick<Review_Seat, "certainty">): string {
  return `review.certainty.${Review_Certainty[certainty]?.toLowerCase()}`;
}
