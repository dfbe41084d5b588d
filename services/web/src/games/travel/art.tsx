// Travel's small pictures, each in a 24 by 24 box as layers of [fill, path].
import type { TravelBoard_Group } from "#v1/travel";

type Layers = [string, string][];

export const PLANE =
  "M22.5 12c0-1-1.5-1.6-3-1.6h-4.7L9.5 2h-2.2l2.7 8.4H5L3.2 8H1.5l1.2 4-1.2 4h1.7L5 13.6h5L7.3 22h2.2l5.3-8.4h4.7c1.5 0 3-.6 3-1.6z";

const PICTURES: Record<string, Layers> = {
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

// By level: villa, building, hotel. Each has an outline of its own.
const BUILDINGS: Layers[] = [
  [
    ["var(--seat, #12304a)", "M12 6 1 15h3v8h16v-8h3z"],
    ["#fff", "M10 16h4v7h-4z"],
  ],
  [
    ["var(--seat, #12304a)", "M6 1h12v22H6z"],
    ["#fff", "M8.5 4h7v2.5h-7zM8.5 9h7v2.5h-7zM8.5 14h7v2.5h-7z"],
  ],
  [
    ["var(--seat, #12304a)", "M0 23V10h5V4h3l4-4 4 4h3v6h5v13z"],
    ["#ffe27a", "M8 8h2.6v4.5h2.8V8H16v12h-2.6v-5h-2.8v5H8z"],
  ],
];

function Drawing({ layers = [], kind }: { layers?: Layers; kind: string }) {
  return (
    <svg class={kind} viewBox="0 0 24 24" aria-hidden="true">
      {layers.map(([fill, d]) => (
        <path key={d} style={{ fill }} d={d} />
      ))}
    </svg>
  );
}

export function Picture({ kind }: { kind: string }) {
  return <Drawing kind="picture" layers={PICTURES[kind]} />;
}

/** Nothing, for bare land. */
export function Building({ level }: { level: number }) {
  return level ? <Drawing kind="building" layers={BUILDINGS[level - 1]} /> : null;
}

/** A patch of a group's colour and pattern. */
export function Swatch({ group }: { group: TravelBoard_Group | undefined }) {
  return <i class={`swatch pattern-${group?.pattern}`} />;
}
