import { circle, type Layer, line, patch, repeated, solid, symmetric } from "../../../ui/drawing";

/** The Statue of Liberty. */
const newYork = [
  solid("slate", "M2 47V30h7v17zM35 47V27h2v-5h2l1-7 1 7h2v5h2v20z"),
  line("gold", "M5.5 34v.1M5.5 38v.1M5.5 42v.1M40 30v.1M40 34v.1M40 38v.1", 1.6),
  solid("gold", "M13.5 7q-3.5-2.5 0-6.5 3.5 4 0 6.5z"),
  solid("jade", "M10.5 7h6l-1.2 2.5L21 20l-3.5 3.5-5.3-14z"),
  solid("jade", "m20.5 14-4-3 4 .5-1.5-5 3.5 3L24 4l1.5 5.5 3.5-3-1.5 5 4-.5-4 3z"),
  solid("jade", "M18 21q6-4 11 0l2 19H16.5z"),
  solid("jade", circle(24, 15.5, 3.6)),
  line("green", "M27 22q-2 7-8 9M27 30l-5 8M20 34v4", 1),
  solid("jade", "m29 21 5 1.5-2.5 8.5-5-1.5z"),
  solid("sand", symmetric(24, "9,39 9,42 7.5,42 8,44 11,44 11,47")),
];

/** Canada Place, below the North Shore's mountains. */
const vancouver = [
  solid("slate", "M1 40V30l11-19 8 12 5-6 16 23z"),
  solid("white", "m12 11 5.3 8-3.3-1-2 3-2-3-3 1.6z"),
  solid(
    "red",
    symmetric(37, "0,2 2,6 4,5 3.2,10 6,7.5 6.5,9.5 9,9 8,13 9,14 4.5,17 5,19 0.5,18.3 0.5,22"),
  ),
  ...[35, 27, 19, 11, 3].map((x) => solid("white", `M${x} 38q4-5 4-14 2 9 7 14z`)),
  solid("stone", "M1 38h46l-3 5H3z"),
  line("blue", "M6 40.5h35", 1.2),
  solid("sea", "M1 43h46v4H1z"),
];

/** The Angel of Independence, between jacarandas. */
const mexicoCity = [
  line("brown", "M7 47v-8M41 47v-8", 2),
  solid(
    "violet",
    repeated([3.5, 37.5], 41, "a3.5 3.5 0 0 1-1-6 4.5 4.5 0 1 1 9 0 3.5 3.5 0 0 1-1 6z"),
  ),
  solid("gold", "M23 9q-3-6-11-6 1 8 10 10zM25 9q3-6 11-6-1 8-10 10z"),
  line("ochre", "m16 6 5 4M32 6l-5 4", 0.8),
  solid("gold", `M22.3 7h3.4l1.3 11h-6z${circle(24, 4.6, 2.2)}`),
  solid("cream", symmetric(24, "4.5,18 4.5,20 2.6,22 3,37")),
  line("gold", "M22 26h4M22 31h4", 1.6),
  solid("stone", symmetric(24, "5.5,37 5.5,41 9,41 9,44 13,44 13,47")),
  patch("green", "M19.5 42h3v3.5h-3z"),
  patch("white", "M22.5 42h3v3.5h-3z"),
  patch("red", "M25.5 42h3v3.5h-3z"),
];

/** The Octavio Frias de Oliveira Bridge. */
const saoPaulo = [
  solid("green", "M1 44q3-9 9-4l2 4zM36 44q5-11 11 0z"),
  ...[0, 1, 2, 3].map((cable) =>
    line(
      "orange",
      `M21 ${4 + 3 * cable}L${1.5 + 3.7 * cable} 35M27 ${4 + 3 * cable}L${46.5 - 3.7 * cable} 35`,
      1.1,
    ),
  ),
  solid("sea", "M1 43h46v4H1z"),
  solid("white", "M19 2h3.5v13L35 45h-4.5L19 17z"),
  solid("white", "M29 2h-3.5v13L13 45h4.5L29 17z"),
  solid("white", "M22.5 6h3v2.5h-3z"),
  solid("gold", "M1 35q23-4 46 0v3.5q-23-4-46 0z"),
];

export const AMERICAS: Record<string, Layer[]> = {
  "New York": newYork,
  Vancouver: vancouver,
  "Mexico City": mexicoCity,
  "São Paulo": saoPaulo,
};
