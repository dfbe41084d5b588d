import type { Game } from "../game";
import { SquarePicture } from "./art";
import { Board } from "./board";
import { Controls, question } from "./controls";
import { Holdings } from "./holdings";
import { moments } from "./moments";
import { decision } from "./outlook";
import { Rules } from "./rules";
import { cardEffect, goal, specialSquare } from "./texts";
import { cashOf, dataOf } from "./view";
import "./board.css";
import "./map.css";
import "./deed.css";

export const game: Game = {
  squares: (board) => dataOf(board).squares.length,
  cash: cashOf,
  cardEffect: (table, card) => cardEffect(dataOf(table.board), card),
  question,
  decision,
  goal,
  specialSquare,
  Board,
  Controls,
  Holdings,
  moments,
  SquarePicture,
  Rules,
};
