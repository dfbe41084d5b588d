// A landmark for each city, in a 48 by 48 box and standing on its bottom edge.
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
import { AMERICAS } from "./americas";
import { ASIA } from "./asia";
import { EUROPE } from "./europe";
import { MIDDLE_EAST } from "./middle-east";

export { WORLD } from "./world";

const LANDMARKS = new Map(Object.entries({ ...AMERICAS, ...ASIA, ...EUROPE, ...MIDDLE_EAST }));

/** For the cities of a custom board: a skyline, an old town and a harbour. */
const TOWNS: Layer[][] = [
  [
    solid("stone", "M4 22h13v25H4zM31 17l13 5v25H31z"),
    solid("glass", symmetric(24, "0,2 1,8 5,8 5,13 8,13 8,47")),
    line("blue", repeated([20, 24, 28], 18, "v24"), 1.4),
    line("slate", [27, 33, 39].map((y) => repeated([7, 35], y, "h6")).join(""), 1.6),
  ],
  [
    solid("cream", "M3 32h15v15H3zM30 32h15v15H30z"),
    solid("sand", "M17 16h14v31H17z"),
    solid("red", "M15 16l9-14 9 14zM1 32l4-8h12v8zM47 32l-4-8H31v8z"),
    solid("white", circle(24, 23, 3.6)),
    patch("ink", arches([24], 47, 6, 11) + arches([7.5, 13, 35, 40.5], 42, 3, 6)),
  ],
  [
    patch("gold", "M18 11 2 5v12zM18 11l24-7v14z"),
    solid("white", symmetric(18, "4,15 7,43")),
    solid("red", symmetric(18, "4.7,22 5.5,29") + symmetric(18, "0,3 5,8")),
    solid("gold", "M15 8h6v7h-6z"),
    solid("white", "M37 24v15h9zM35 29v10h-5z"),
    solid("sea", "M1 43h46v4H1z"),
    solid("brown", "M29 40h17l-3 4H32z"),
  ],
];

/** `city` is the English name. */
export function landmarkOf(city: string, square: number): Layer[] {
  return LANDMARKS.get(city) ?? TOWNS[square % TOWNS.length] ?? [];
}
