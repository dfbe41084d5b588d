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

/** Wat Arun. */
const bangkok = [
  solid("gold", symmetric(8, "0,21 1.6,25 1.8,31 3,32 3,36 4.5,37 6,44")),
  solid("gold", symmetric(40, "0,21 1.6,25 1.8,31 3,32 3,36 4.5,37 6,44")),
  line("ink", "M24 1v6"),
  solid("cream", symmetric(24, "0,6 2.4,8 3.3,12 3.4,21 5,22 5.4,27 7.4,28 8.4,34 11,35 13.5,44")),
  patch("shade", "M24 6l2.4 2 .9 4 .1 9 1.6 1 .4 5 2 1 1 6 2.6 1 2.5 9H28z"),
  line("orange", "M22 12h4M21.7 15h4.6M20 24.5h8M17.5 31h13M14 38.5h20", 1.6),
  line("ink", "M19 22h10M17 28h14M13 35h22M5 32h6M37 32h6M4 37h8M36 37h8", 0.7),
  patch("red", arches([24], 21.5, 2.6, 4.5)),
  solid("red", symmetric(24, "0,34 3.4,39 3.4,44")),
  solid("orange", "M1 44h46v3H1z"),
];

/** The One Pillar Pagoda, in its lotus pond. */
const hanoi = [
  solid("sea", "M2 47q0-6 8-6h28q8 0 8 6z"),
  solid("stone", "M21 30h6v14h-6z"),
  line("brown", "M21 38q-6-1-8-7M27 38q6-1 8-7", 2),
  solid("cream", "M14 17h20v11H14z"),
  patch("red", "M14.5 17h2.5v11h-2.5zM31 17h2.5v11H31zM21 20h6v8h-6z"),
  solid("brown", "M10 27h28v4H10z"),
  solid("red", "M16 7h16q3 8 9 7 3-1 3-4 2 9-8 9H12q-10 0-8-9 0 3 3 4 6 1 9-7z"),
  line("shade", "m19 9-3 9M24 9v9M29 9l3 9"),
  solid("gold", `M14 3q2 3 10 3t10-3q1 5-3 5H17q-4 0-3-5z${circle(24, 3.6, 1.8)}`),
  solid("pink", repeated([9, 39], 44, "q-5-1-5-6 2 0 3 2 0-3 2-5 2 2 2 5 1-2 3-2 0 5-5 6z")),
];

/** Marina Bay Sands. */
const singapore = [
  solid("glass", repeated([8, 20.5, 33], 16, "h8v28h-11q3-12 3-28z")),
  patch("white", repeated([8.5, 21, 33.5], 17, "h2.5v14l-2 12.5h-3.3q2.8-12 2.8-26z")),
  line("blue", [21, 26, 31, 36].map((y) => repeated([12.3, 24.8, 37.3], y, "h2.5")).join("")),
  solid("green", repeated([13, 19, 33], 11, "a2.6 3.4 0 0 1 5.2 0z")),
  solid("white", "M1 10.5h45q0 6-6 6H13q-8 0-12-6z"),
  line("sea", "M9 13h33", 1.2),
  solid("sea", "M1 43h46v4H1z"),
];

/** The Rizal Monument, and a jeepney. */
const manila = [
  line("gold", "M34 4v3M43 8l-2 2M47 17h-3M25 8l2 2M21 17h3", 2),
  solid("gold", circle(34, 17, 7)),
  solid("stone", symmetric(11, "0,1 2.4,5 3.4,23 5.5,23 5.5,27 8,27 8,43 10,43 10,47")),
  patch("shade", "m11 1 2.4 4 1 18H11z"),
  patch("ochre", `${circle(11, 9, 1)}${circle(11, 13, 1)}`),
  solid("white", "M7 28h27l2 7h8q2 0 2 3v5H7z"),
  patch("red", "M7.5 37h38v2.5h-38z"),
  patch("blue", "M7.5 39.5h38v3h-38z"),
  patch("ink", `${repeated([9.5, 15, 20.5], 30.5, "h4.3v4.5h-4.3z")}M27 30.5h5.5l1.3 4.5H27z`),
  solid("red", "M5 28q0-3 3-3h25q4 0 5 3z"),
  solid("slate", circle(15, 43, 4) + circle(38, 43, 4)),
  patch("gold", circle(15, 43, 1.6) + circle(38, 43, 1.6)),
];

/** Tokyo Tower and Mount Fuji. */
const tokyo = [
  solid("red", circle(39, 11, 5.5)),
  solid("blue", "M9 47q13-9 18-26h8q4 12 12 19v7z"),
  solid("white", "M27 21h8q1.5 5 4 9l-4-2-2 3-2.5-3-3 3-1-3-3 2q2.5-4 3.5-9z"),
  line("ink", "M15 1v6", 1.4),
  solid("red", "M14 6h2q1 28 11 41h-6q-6-11-12 0H3q10-13 11-41z"),
  patch("white", "M13.9 15h2.2l.4 4h-3zM11.3 31h7.4l1.2 3.5h-9.8z"),
  solid("white", "M12.5 10h5v2.5h-5zM10 23h10l-1 4h-8z"),
  line("white", "m10 37 2 3 3-3 3 3 2-3", 0.9),
];

/** The Temple of Heaven. */
const beijing = [
  solid("red", "M18 13h12v7H18zM14 22h20v7H14zM10 32h28v9H10z"),
  line("gold", "M19 17h10M15 26.5h18M15 36v5M21 36v5M27 36v5M33 36v5", 1.2),
  solid("blue", "M12 25q-3 5-8 7 20 6 40 0-5-2-8-7v3q-12 2-24 0z"),
  solid("blue", "M16.5 18q-2 4-7.5 5.5 15 4 30 0-5.5-1.5-7.5-5.5-7.5 2-15 0z"),
  solid("blue", "M24 4q-3 7-11 10 11 3.5 22 0-8-3-11-10z"),
  solid("gold", circle(24, 3.5, 2.2)),
  solid("white", "M5 41h38v3H5zM1 44h46v3H1z"),
  solid("stone", "M21 41h6l1.5 6h-9z"),
];

/** Taipei 101. */
const taipei = [
  solid("green", "M1 47q3-17 12-13 5 3 9 13zM27 47q6-19 14-16 5 3 6 16z"),
  line("ink", "M24 .5V7", 1.3),
  solid("jade", `M22 6h4v4h-4z${symmetric(24, "5,37 7.5,47")}`),
  ...[9, 13.7, 18.4, 23.1, 27.8, 32.5].map((y) => solid("jade", `M17.5 ${y}h13l-1.8 4.7h-9.4z`)),
  patch("shade", "M25.5 9H30l-1 28 2.5 10h-6z"),
  solid("gold", circle(24, 38, 2)),
  solid("red", "M6 12q4-3 8 0l-2 8H8zM37 15q3-2 6 0l-1.5 6h-3z"),
  patch("gold", "M8.5 17.5h3V20h-3zM39 19h2v2h-2z"),
];

/** Sungnyemun, below the tower on Namsan. */
const seoul = [
  solid("green", "M26 47q4-25 13-25 7 0 8 25z"),
  line("red", "M40 1v7", 1.4),
  solid("white", `M38.8 12h2.4l.5 11h-3.4z${symmetric(40, "1.5,7 3.8,9 3.8,12 1.5,14")}`),
  line("blue", "M37.5 10.5h5", 1.2),
  solid("red", "M11 18h20v8H11zM9 28h24v7H9z"),
  line("jade", "M12 22h18M10 31.5h22", 1.5),
  solid("slate", "M11 12q10 2 20 0 2 5 8 4-2 4-7 4H10q-5 0-7-4 6 1 8-4z"),
  solid("slate", "M10 24h22q3 3 9 2-2 4-7 4H8q-5 0-7-4 6 1 9-2z"),
  line("white", "M12 13.5q9 1.6 18 0", 1),
  solid("stone", "M4 35h34l2 12H2z"),
  line("shade", "M4 39h34M3 43h36M10 35v4M32 35v4M13 39v4M29 39v4M8 43v4M34 43v4"),
  patch("ink", arches([21], 47, 8, 9.5)),
];

export const ASIA: Record<string, Layer[]> = {
  Bangkok: bangkok,
  Hanoi: hanoi,
  Singapore: singapore,
  Manila: manila,
  Tokyo: tokyo,
  Beijing: beijing,
  Taipei: taipei,
  Seoul: seoul,
};
