import type { Game } from "../game";
import { Board } from "./board";
import { Controls, question } from "./controls";
import { Holdings } from "./holdings";
import { Rules } from "./rules";
import { cardEffect } from "./texts";
import { Trades } from "./trades";
import { cashOf, dataOf, ownOf } from "./view";
import "./board.css";
import "./cards.css";

export const game: Game = {
  squares: (board) => dataOf(board).squares.length,
  cash: cashOf,
  cardEffect: (table, card) => cardEffect(dataOf(table.board), card),
  question,
  Board,
  Controls,
  Holdings,
  trades: { Tab: Trades, isOpen: (table) => ownOf(table).offer !== undefined },
  Rules,
};
