import {
  arches,
  circle,
  type Layer,
  line,
  patch,
  repeated,
  solid,
  symmetric,
} from "../../../ui/drawing";

/** The Eiffel Tower. */
const paris = [
  solid("green", "M1 47q0-8 6-8t6 8zM35 47q0-8 6-8t6 8z"),
  line("ink", "M24 .5V5", 1.2),
  solid("ochre", "M22.7 6h2.6Q26 32 39 47h-7q-1-8-8-8t-8 8H9Q22 32 22.7 6z"),
  solid("cream", "M24 25l2.6 8h-5.2z"),
  line(
    "brown",
    "m23 12 2.3 4-3 4M20 26l.5 3-2.5 3M28 26l-.5 3 2.5 3M16 38l.5 3-3.5 3M32 38l-.5 3 3.5 3",
    0.8,
  ),
  solid("brown", "M21.5 4.5h5v3h-5zM19 22h10v2.5H19zM14 33h20v3H14z"),
];

/** The Colosseum. */
const rome = [
  solid("ochre", "M22 21h13l2 3h7v20H22z"),
  patch("ink", arches([33, 40], 31, 2.6, 4.5)),
  solid("sand", "M2 16q10-5 23-5l2 9 3 1 2 8 14 2v14q-22 4-44 0z"),
  patch("shade", "M2 16l3-1.3v31L2 45zM42 30.5l4 .5v14l-4 .6z"),
  line("ink", "M2 23q12-3.5 25-3M2 33.5q22-3 44 1", 0.8),
  patch("brown", repeated([7, 13.5, 20], 16, "h2v2.5h-2z")),
  patch("ink", arches([6.5, 12.5, 19, 25.5], 30.5, 3.6, 6.5)),
  patch("ink", arches([6.5, 12.5, 19, 25.5, 32, 38, 43], 44, 3.6, 8)),
];

/** Big Ben, and a double-decker. */
const london = [
  solid("sand", "M11 23h12v24H11z"),
  line("brown", "M14.5 27v18M19.5 27v18", 1),
  solid("slate", symmetric(17, "0,0.8 2.6,6 3,8.5 6.5,12")),
  line("gold", "M15 7h4", 1.3),
  solid("gold", "M9.5 12h15v13h-15z"),
  solid("white", circle(17, 18.5, 5)),
  line("ink", "M17 15.2v3.3l2.4 1.4", 1.1),
  solid("red", "M24 29h19q3 0 3 3v12H21V32q0-3 3-3z"),
  patch(
    "white",
    [31.5, 37].map((y) => repeated([23, 28.5, 34, 39.5], y, "h4.3v3.2h-4.3z")).join(""),
  ),
  solid("slate", circle(27, 44.5, 2.6) + circle(40, 44.5, 2.6)),
];

/** The Puerta de Alcalá. */
const madrid = [
  solid("cream", `${symmetric(24, "0,9 9,14 7.5,14 7.5,21")}${circle(24, 7, 2.4)}`),
  solid("cream", repeated([4, 11, 33, 40], 20, "q0-3 2-5 2 2 2 5z")),
  solid("stone", "M3 23h42v21H3z"),
  solid("cream", "M1.5 20h45v3.5h-45z"),
  line("slate", "M20.5 17h7", 1.2),
  line("white", repeated([10, 19.3, 28.7, 38], 25, "v18"), 1.6),
  patch(
    "ink",
    `${arches([14.6, 24, 33.4], 44, 5.8, 16)}${repeated([4.8, 39.8], 34, "h3.4v10h-3.4z")}`,
  ),
  solid("green", "M1 47q0-4 4-4h38q4 0 4 4z"),
  line("red", repeated([6, 18, 30, 42], 45, "h.1"), 2.2),
  line("gold", repeated([12, 24, 36], 45, "h.1"), 2.2),
];

export const EUROPE: Record<string, Layer[]> = {
  Paris: paris,
  Rome: rome,
  London: london,
  Madrid: madrid,
};
