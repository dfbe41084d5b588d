// Highway's small pictures, each in a 24 by 24 box as layers of [fill, path].
import { HighwayBoard_Kind, type HighwayBoard_Square } from "#v1/highway";
import type { AtTable } from "../game";
import { kindName } from "./texts";
import { dataOf, routeOf } from "./view";

const SHIELD = "M2 3q5 1 10-2 5 3 10 2c2 10-1 16-10 20C3 19 0 13 2 3z";
const SHIELD_TOP = "M2 3q5 1 10-2 5 3 10 2l.5 4h-21z";

const PICTURES: Record<string, [string, string][]> = {
  start: [
    ["#12304a", "M2 9h3v13H2zM19 9h3v13h-3z"],
    ["#157a45", "M1 2h22v9H1z"],
    ["#fff", "m12 3 4 4h-2.7v3h-2.6V7H8z"],
    ["#66788a", "m10 13-3 9h10l-3-9z"],
  ],
  card: [
    ["#b9a1f2", "m3 6 11-3 4 16-11 3z"],
    ["#6d3fd1", "M9 3h12v18H9z"],
    ["#ffe27a", "M14 5h2v3.5h-2zM14 10.2h2v3.5h-2zM14 15.5h2V19h-2z"],
  ],
  // An arch does for both a bridge and a tunnel.
  special: [
    ["#5fb4dc", "M4 12h16v10H4z"],
    ["#b5651d", "M1 8h22v14h-4v-3a7 7 0 0 0-14 0v3H1z"],
    ["#12304a", "M0 5h24v3.4H0zM2 2h2v3H2zM8 2h2v3H8zM14 2h2v3h-2zM20 2h2v3h-2z"],
  ],
  rest: [
    ["#1668c9", "M5 1h14a4 4 0 0 1 4 4v14a4 4 0 0 1-4 4H5a4 4 0 0 1-4-4V5a4 4 0 0 1 4-4z"],
    [
      "#fff",
      "M5 5h1.2v4h1V5h1.2v4h1V5h1.2v5L9 12v7H6.8v-7L5 10zM16 4.5c3.5 0 4 6 1.1 7.5v7h-2.2v-7c-3-1.5-2.4-7.5 1.1-7.5z",
    ],
  ],
  scholarship: [
    ["#1d4668", "M6 11h12v6q-6 4-12 0z"],
    ["#12304a", "m12 3 12 6-12 6L0 9z"],
    ["#e9a400", "M20 10h1.4v6l1 4h-3.4l1-4z"],
  ],
  donation: [
    ["#d6362b", "M12 17C1 10 5 1 10 3l2 2 2-2c5-2 9 7-2 14z"],
    ["#e9a45c", "M1 15q4 0 7 4h8q3-4 7-4-2 8-7 8H8q-5 0-7-8z"],
  ],
};

/** A route's number, as on its road signs. */
export function Shield({ number }: { number: string }) {
  const [first = ""] = number.split("·");
  return (
    <svg class="picture shield" viewBox="0 0 24 24" aria-hidden="true">
      <path fill="#17479e" d={SHIELD} />
      <path fill="#d6362b" d={SHIELD_TOP} />
      <text x="12" y="17" font-size={first.length > 2 ? 9.5 : 12}>
        {first}
      </text>
    </svg>
  );
}

export function Emblem({ square, number = "" }: { square?: HighwayBoard_Square; number?: string }) {
  if (!square || square.kind === HighwayBoard_Kind.ROUTE) return <Shield number={number} />;
  return (
    <svg class="picture" viewBox="0 0 24 24" aria-hidden="true">
      {PICTURES[kindName(square.kind)]?.map(([fill, d]) => (
        <path key={d} fill={fill} d={d} />
      ))}
    </svg>
  );
}

export function SquarePicture({ table, square }: AtTable & { square: number }) {
  const data = dataOf(table.board);
  return <Emblem square={data.squares[square]} number={routeOf(data, square)?.number} />;
}
