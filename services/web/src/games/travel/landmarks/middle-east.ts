import { arches, circle, type Layer, line, patch, solid, symmetric } from "../../../ui/drawing";

function palm(x: number): Layer[] {
  return [
    line("brown", `M${x} 45q1-6 0-11`, 1.8),
    solid("green", `M${x} 35q-4-1-6 3-1-6 5-6-1-3-4-3 4-2 5 2 2-4 6-2-3 1-4 3 5 0 4 6-2-4-6-3z`),
  ];
}

/** The Burj Al Arab. */
const dubai = [
  solid("sea", "M1 43h46v4H1z"),
  solid("white", "M15 7q27 11 21 36H15z"),
  patch("blue", "M17 12q14 11 11 30.5H17z"),
  line("white", "M17 19h6M17 25h9M17 31h11M17 37h11", 1.2),
  line("shade", "M26 19h3M28 25h5M30 31h5M30 37h5"),
  solid("white", "M13 1h1.5L17 9v34h-5z"),
  solid("stone", "M24 11h11l-2 2.5h-6zM6 14h7v3H8z"),
  solid("sand", "M7 44q17-5 34 0z"),
];

/** The Museum of Islamic Art, and a dhow. */
const doha = [
  solid("cream", "M3 32h42v11H3z"),
  solid("cream", "M9 24h30v19H9z"),
  solid("cream", symmetric(24, "11,16 11,21 8,24 11,27 11,43")),
  solid("cream", "M18 6h12v10H18z"),
  patch("shade", "M26 6h4v10h-4zM29 16h6v5l-3 3 3 3v16h-6zM39 32h6v11h-6zM13 21l3 3-3 3z"),
  patch("ink", `M19.5 12q2-3.5 4 0zM24.5 12q2-3.5 4 0z${arches([19, 24, 29], 41, 3.2, 7)}`),
  line("ink", "M16 24h16M22 20h4", 0.8),
  solid("sea", "M1 42h46v5H1z"),
  solid("white", "M8 40q-1-10 7-14-2 8 0 14z"),
  solid("brown", "M2 40l4 1.5h13L16 46H6z"),
];

/** Kingdom Centre. */
const riyadh = [
  solid("sand", "M1 47q8-10 22-4 15-7 24 4z"),
  solid("glass", "M18 2h1.5Q20 19 24 20q4-1 4.5-18H30q3 20 3 45H15q0-25 3-45z"),
  patch("blue", "M24 20.5q4.5-1 5.3-17Q32.5 24 32.5 46.5H24z"),
  solid("white", "M19.5 3h9v2.2h-9z"),
  line("white", "M18 26h12M17.5 31h13M17.5 36h13M17 41h14", 0.7),
  ...palm(7),
  ...palm(41),
];

/** The pyramids of Giza and the Sphinx. */
const cairo = [
  solid("orange", circle(9, 12, 5.5)),
  solid("sand", "M38 22l9 16v6H26z"),
  solid("gold", "M24 7l20 37H2z"),
  solid("ochre", "M24 7l20 37H30z"),
  line("shade", "M19 17h6M15 24h11M11 31h16", 1),
  solid("sand", "M1 44h46v3H1z"),
  solid("sand", "M14 38h12q4 0 4 6v2H3v-3h6v-5z"),
  solid("blue", "M9 28h6l4 10H5z"),
  line("gold", "M8 32h8M7 35h10", 1),
  solid("sand", "M9.5 31h5v5L12 39l-2.5-3z"),
  line("ink", "M11 33.5h.1M13 33.5h.1M7 44.5h5M24 42h4", 0.9),
];

export const MIDDLE_EAST: Record<string, Layer[]> = {
  Dubai: dubai,
  Doha: doha,
  Riyadh: riyadh,
  Cairo: cairo,
};
