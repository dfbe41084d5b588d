// Travel's pictures. The cities' landmarks are fetched later.
import type { TravelBoard_Group } from "#v1/travel";
import {
  COLOURS,
  type Layer,
  Layers,
  line,
  patch,
  repeated,
  solid,
  symmetric,
} from "../../ui/drawing";
import { lazyArt } from "../../ui/lazy-art";
import { tokenPath } from "../../ui/token";
import type { AtTable } from "../game";
import { PLANE } from "./cover";
import { kindName } from "./texts";
import { dataOf } from "./view";

// In a 24 by 24 box.
const PICTURES: Record<string, [fill: string, path: string][]> = {
  start: [
    ["#12304a", "M4 2h2.2v20H4z"],
    ["#d6362b", "M6.2 3H21l-4 5 4 5H6.2z"],
  ],
  event: [
    ["#b9a1f2", "m3 6 11-3 4 16-11 3z"],
    ["#6d3fd1", "M9 3h11a1 1 0 0 1 1 1v16a1 1 0 0 1-1 1H9a1 1 0 0 1-1-1V4a1 1 0 0 1 1-1z"],
    ["#ffe27a", "m14.5 7 1.3 3.7 3.2 1.3-3.2 1.3-1.3 3.7-1.3-3.7L10 12l3.2-1.3z"],
  ],
  tax: [
    ["#66788a", "M5 2h14v20l-2.3-2-2.4 2-2.3-2-2.3 2-2.4-2L5 22z"],
    ["#fff", "M8 6h8v1.7H8zM8 10h8v1.7H8zM12 14h4v1.7h-4z"],
  ],
  bonus: [
    ["#e8552f", "M4 11h16v11H4zM2.5 7h19v4h-19z"],
    ["#ffc93c", "M10.4 7h3.2v15h-3.2zM12 7C4 8 6-1 12 6c6-7 8 2 0 1z"],
  ],
  island: [
    ["#e9b95c", "M1 22c3-7 19-7 22 0z"],
    ["#8a5a2b", "M10 19c1-4 1-7 .5-11h2c1 4 1 7 .5 11z"],
    [
      "#1c9a5b",
      "M11.5 8C8 6 5 8 3 11 3 5 8 4 11 6 9 3 7 3 6 2c3-1 6 1 6 3 2-4 6-3 8-2-3 0-5 1-6 3 4-1 7 2 7 6-2-3-6-5-9.5-4z",
    ],
  ],
  rest: [
    [
      "#a8642f",
      "M3 9h14v1h2a3.5 3.5 0 0 1 0 7h-2.6A5 5 0 0 1 12 20H8a5 5 0 0 1-5-5zm14 3v3h2a1.5 1.5 0 0 0 0-3z",
    ],
    ["#8fa3b5", "M2 21h17v1.5H2zM7 2h1.5v5H7zM11.5 2H13v5h-1.5z"],
  ],
  travel: [["#1668c9", PLANE]],
};

function windows(xs: number[], ys: number[]): Layer {
  return patch("cream", ys.map((y) => repeated(xs, y, "h2.4v2.6h-2.4z")).join(""));
}

// By level, in a 24 by 30 box: villa, building, hotel. Each has an outline of its own.
const BUILDINGS: Layer[][] = [
  [
    solid("seat", "M4 18h16v11.5H4z"),
    solid("seat", "M17 9h3v7h-3z"),
    solid("seat", "M12 7 1 19h22z"),
    line("glow", "M9 13h6M6 16.5h12", 1.4),
  ],
  [
    solid("seat", "M5 5h14v24.5H5z"),
    solid("cream", "M4 3h16v2.5H4z"),
    windows([7.2, 10.8, 14.4], [7.5, 11.5, 15.5]),
  ],
  [
    solid("seat", symmetric(12, "6.5,6 6.5,14 11.5,14 11.5,29.5")),
    solid("gold", symmetric(12, "0,0.5 3,4 7.5,1.5 6.5,7")),
    line("gold", "M9 10v7.5M15 10v7.5M9 13.7h6", 2.2),
    windows([2.2, 19.4], [16.5, 20.5, 24.5]),
  ],
];

const DOOR = "M4 2h16v24H4z";

const useLandmarks = lazyArt(() => import("./landmarks"));

export function Picture({ kind }: { kind: string }) {
  return (
    <svg class="picture" viewBox="0 0 24 24" aria-hidden="true">
      {PICTURES[kind]?.map(([fill, d]) => (
        <path
          key={d}
          fill={fill}
          d={d}
          stroke={fill === "#fff" ? "none" : COLOURS.ink}
          stroke-width=".6"
          stroke-linejoin="round"
        />
      ))}
    </svg>
  );
}

/** A city's landmark, or another square's picture. */
export function SquarePicture({ table, square }: AtTable & { square: number }) {
  const landmarks = useLandmarks();
  const { kind = 0, group, name } = dataOf(table.board).squares[square] ?? {};
  if (!group) return <Picture kind={kindName(kind)} />;
  return (
    <svg class="landmark" viewBox="0 0 48 48" preserveAspectRatio="xMidYMax" aria-hidden="true">
      {landmarks && <Layers layers={landmarks.landmarkOf(name?.en ?? "", square)} />}
    </svg>
  );
}

/** The backdrop of the board's middle. */
export function WorldMap() {
  return (
    <svg class="world-map" viewBox="-172 -96 356 166" preserveAspectRatio="none" aria-hidden="true">
      <path d={useLandmarks()?.WORLD} />
    </svg>
  );
}

/** Nothing, for bare land. With `owner`, it bears that seat's shape. */
export function Building({ level, owner }: { level: number; owner?: number }) {
  const layers = BUILDINGS[level - 1];
  if (!layers) return null;
  return (
    <svg class="building" viewBox="0 0 24 30" preserveAspectRatio="xMidYMax" aria-hidden="true">
      <Layers layers={layers} />
      <path
        fill="#fff"
        d={owner ? tokenPath(owner) : DOOR}
        transform="translate(8 20.5) scale(.333)"
      />
    </svg>
  );
}

/** A patch of a group's colour and pattern. */
export function Swatch({ group }: { group: TravelBoard_Group | undefined }) {
  return <i class={`swatch pattern-${group?.pattern}`} />;
}
