// Luck and play per game, over several of a player's games.
import { Review_Certainty, type Review_Seat } from "#v1/review";
import { breakdownOf } from "./verdict";

/** Luck of less than this, either way, is called about even. */
const EVEN_LUCK = 10;

export interface Average {
  luck: number;
  play: number;
  /** The catalogue's keys. */
  sentences: string[];
}

/** Leaves out the games that a bot finished, and is undefined if there are no others. */
export function averageOf(seats: Review_Seat[]): Average | undefined {
  const own = seats.filter(({ lostSeat }) => !lostSeat);
  if (!own.length) return undefined;
  const games = own.map(breakdownOf);
  const mean = (figure: "luck" | "play") =>
    Math.round(games.reduce((sum, game) => sum + game[figure], 0) / games.length);
  const [luck, play] = [mean("luck"), mean("play")];
  // Games are independent, so their margins add as squares.
  const margin = Math.hypot(...games.map((game) => game.margin)) / games.length;
  const marginHolds = own.every(({ certainty }) => certainty !== Review_Certainty.LESS_EXACT);
  const isClear = marginHolds && Math.abs(play) > margin;
  const luckWord = Math.abs(luck) < EVEN_LUCK ? "even" : luck > 0 ? "kind" : "unkind";
  const playWord = !isClear ? "unclear" : play > 0 ? "better" : "worse";
  return { luck, play, sentences: [`review.recent.${luckWord}`, `review.recent.play.${playWord}`] };
}
