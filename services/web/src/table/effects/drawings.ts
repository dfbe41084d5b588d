// The parts of the big moments' pictures, each at its place in their 120 by 76 box.
import {
  arches,
  circle,
  type Layer,
  line,
  patch,
  repeated,
  solid,
  symmetric,
} from "../../ui/drawing";

export function sparkle(x: number, y: number): Layer[] {
  return [solid("white", `M${x} ${y - 5}q.8 4.2 5 5-4.2.8-5 5-.8-4.2-5-5 4.2-.8 5-5z`)];
}

export function coin(x: number, y: number): Layer[] {
  return [
    solid("gold", circle(x, y, 6)),
    line("brown", `M${x - 3} ${y - 2}l1.5 4.5 1.5-4.5 1.5 4.5 1.5-4.5m-6.5 2h7`, 0.9),
  ];
}

function rayEnd(step: number): string {
  const angle = (step * Math.PI) / 12;
  return `${60 + 90 * Math.cos(angle)} ${44 + 90 * Math.sin(angle)}`;
}

export const RAYS = Array.from({ length: 12 }, (_, ray) =>
  patch("glow", `M60 44L${rayEnd(2 * ray)} ${rayEnd(2 * ray + 1)}z`),
);

export const LAWN = [solid("green", "M-2 67h124v11H-2z")];
export const ROAD = [
  solid("slate", "M-2 62h124v16H-2z"),
  line("white", repeated([4, 28, 52, 76, 100], 71, "h13"), 1.6),
];
export const HILLS = [solid("green", "M-2 64V50q14-18 34 2 16-10 30 0 30-22 60-4v16z")];

export const HOTEL = [
  solid("seat", "M58 36h52v32H58z"),
  patch("shade", "M58 36h52v32H58z"),
  solid("seat", "M70 17h28v51H70z"),
  solid("gold", `${symmetric(84, "0,3 3,8 11,11 12,17")}M56 33h14v3H56zM98 33h14v3H98z`),
  line("white", "M80 21v9M88 21v9M80 25.5h8", 2.4),
  ...[35, 42, 49].map((y) => patch("gold", repeated([74, 82, 90], y, "h4v4.5h-4z"))),
  ...[41, 49, 57].map((y) => patch("cream", repeated([62, 102], y, "h4v4.5h-4z"))),
  solid("cream", arches([84], 68, 9, 10)),
  solid("white", "M77 56h14l2 4H75z"),
];

export const SWEAT = [solid("glass", "M5 30q-4 5 0 6 3-1 0-6zM31 33q4 5 0 6-3-1 0-6z")];
export const BARRIER_POST = [solid("gold", "M76 45h9v23h-9z"), patch("ink", circle(80.5, 50, 1.6))];
export const BARRIER = [
  solid("white", "M34 47.5h46v5H34z"),
  patch("red", repeated([37, 49, 61], 48, "h6l2 4h-6z")),
];

export const ISLAND = [
  solid("gold", circle(18, 17, 8)),
  patch("white", "M92 20a5 5 0 0 1 9-4 4.5 4.5 0 0 1 8 4z"),
  solid("sea", "M-2 50h124v28H-2z"),
  solid("sand", "M24 64q8-14 36-14t36 14z"),
];
export const PALM = [
  solid("brown", "M70 56q5-16 1-34h4q6 18 1 34z"),
  solid(
    "green",
    "M73 22q-12-3-18 8-2-14 13-13-4-6-12-6 10-7 17 3 7-11 18-4-9 1-12 7 15 0 13 15-7-12-19-10z",
  ),
  solid("ochre", circle(71, 24, 2.4) + circle(76, 24.5, 2.4)),
];
export const FIN = [solid("slate", "M112 69q-3-10-13-12 3 6 1 12z")];
export const WAVES = [solid("blue", `M-30 67${"q5 4 10 0 5-4 10 0".repeat(8)}v12H-30z`)];

export const FINISH_FLAG = [
  solid("white", "M101 63V30h16v12h-16"),
  patch("ink", repeated([101, 109], 30, "h4v4h-4zm4 4h4v4h-4zm-4 4h4v4h-4z")),
];
export const CAR = [
  line("white", "M42 58h12M47 62h8", 1.4),
  solid("seat", "M59 67v-8q0-3 4-3l5-8h15l6 8q8 1 8 5v6z"),
  solid("glass", "M69.5 50.5H75V56h-9zM77 50.5h5l4 5.5h-9z"),
  patch("gold", "M93 59h3v3h-3z"),
  solid("ink", circle(68, 67, 4.5) + circle(88, 67, 4.5)),
  patch("white", circle(68, 67, 2) + circle(88, 67, 2)),
];

export const CLOUD = [solid("slate", "M22 22a7 7 0 0 1 2-13 11 11 0 0 1 20-1 8 8 0 0 1 12 14z")];
export const RAIN = [
  line("blue", repeated([25, 37, 49], 27, "l-2 5") + repeated([29, 41, 53], 35, "l-2 5"), 1.5),
];
export const PIGGY_BANK_BACK = [
  line("ink", "M69 47q-6 0-4-4 3-1 1 3"),
  solid("pink", "M87 35q-19 0-19 15 0 7 5 10v7h6l1-4h7l-3-7 5-6-5-7z"),
];
export const PIGGY_BANK_FRONT = [
  solid("pink", "M87 35q5 0 8 1l7-5v9q3 3 4 6h5v9h-6q-1 3-4 5v7h-6l-1-4h-7l-3-7 5-6-5-7z"),
  line("ink", "m97 43 4 4m0-4-4 4M108.5 49v3"),
];

export const PODIUM = [
  solid("stone", "M16 66h30v12H16zM74 69h30v9H74z"),
  solid("gold", "M44 56h32v22H44z"),
  line("ink", "m57 63 3-2v11", 2.2),
];
export const CROWN = [
  solid("gold", symmetric(60, "0,5 5,13 12,8 9,22")),
  solid("red", circle(60, 5, 2) + circle(48, 8, 2) + circle(72, 8, 2)),
  line("orange", "M53 19h14", 1.5),
];

export const ALARM_CLOCK = [
  line("ink", "m46 62-5 8M74 62l5 8M60 18v-7m-4 0h8", 3),
  solid("gold", "M33 27a11 11 0 0 1 18-13zM87 27a11 11 0 0 0-18-13z"),
  solid("red", circle(60, 43, 25)),
  solid("white", circle(60, 43, 20)),
  patch("pink", "M60 43V24a19 19 0 0 0-13.4 5.6z"),
  line("ink", "M60 25v3M60 58v3M42 43h3M75 43h3", 1.5),
];
export const CLOCK_HAND = [line("ink", "M60 43 49 32", 2.6), solid("red", circle(60, 43, 2.4))];
export const RINGING = [
  line("ink", "M27 22q1-10 11-14M20 20q2-13 13-18M93 22Q92 12 82 8M100 20Q98 7 87 2", 1.6),
];

export const TROPHY = [
  line("ink", "M45 14h-9q-1 17 14 19M75 14h9q1 17-14 19", 5),
  line("gold", "M45 14h-9q-1 17 14 19M75 14h9q1 17-14 19", 3),
  solid("gold", "M43 8h34q0 31-14 34v7q1 5 7 6H50q6-1 7-6v-7Q43 39 43 8z"),
  patch("ochre", "M70 8.5h6.5Q76 38 62 41.5q9-10 8-33z"),
  solid("white", symmetric(60, "0,14 2.4,19.5 8,20 3.8,24 5,30 0,27")),
  solid("brown", "M46 55h28v13H46z"),
  solid("seat", "M52 58.5h16v6H52z"),
];
