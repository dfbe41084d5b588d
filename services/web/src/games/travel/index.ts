import type { Game } from "../game";
import { SquarePicture } from "./art";
import { Board } from "./board";
import { Controls, question } from "./controls";
import { Holdings } from "./holdings";
import { moments } from "./moments";
import { OfferSummary } from "./offer";
import { decision } from "./outlook";
import { Rules } from "./rules";
import { cardEffect, eventDetail, specialSquare } from "./texts";
import { Trades } from "./trades";
import { cashOf, dataOf, ownOf } from "./view";
import "./board.css";
import "./squares.css";
import "./cards.css";
import "./trades.css";

export const game: Game = {
  squares: (board) => dataOf(board).squares.length,
  cash: cashOf,
  cardEffect: (table, card) => cardEffect(dataOf(table.board), card),
  question,
  decision,
  specialSquare,
  eventDetail,
  Board,
  Controls,
  Holdings,
  trades: {
    Tab: Trades,
    Summary: OfferSummary,
    isOpen: (table) => ownOf(table).offer !== undefined,
  },
  moments,
  SquarePicture,
  Rules,
};
