import "./token.css";

const PAWN_BODY = "M11 20h8q0 9 6 14v2q-10 5-20 0v-2q6-5 6-14z";
const PAWN_HEAD = "translate(4.2 2) scale(.9)";

/** Each seat's shape in a 24 by 24 box: circle, triangle, square, diamond. */
export function tokenPath(seat: number): string {
  return (
    [
      "M12 1.5a10.5 10.5 0 1 0 0 21 10.5 10.5 0 0 0 0-21z",
      "M12 .8 23.4 22H.6z",
      "M2.5 2.5h19v19h-19z",
      "M12 .3 23.7 12 12 23.7.3 12z",
    ][seat - 1] ?? ""
  );
}

/** A seat's mark, told by colour, shape and number. The text beside it names the seat. */
export function Token({ seat }: { seat: number }) {
  return (
    <svg class={`token seat-${seat}`} viewBox="-1 -1 26 26" aria-hidden="true">
      <path d={tokenPath(seat)} />
      <text x="12" y={seat === 2 ? 19.6 : 16.6}>
        {seat}
      </text>
    </svg>
  );
}

/** The piece that a seat moves round the board. Its head is the seat's mark. */
export function Pawn({ seat }: { seat: number }) {
  return (
    <svg class={`pawn seat-${seat}`} viewBox="0 0 30 42" aria-hidden="true">
      <ellipse cx="15" cy="37.5" rx="14" ry="4" />
      {["edge", "halo"].map((outline) => (
        <g key={outline} class={outline}>
          <path d={PAWN_BODY} />
          <path d={tokenPath(seat)} transform={PAWN_HEAD} />
        </g>
      ))}
      <path d={PAWN_BODY} />
      <path class="shade" d="M17 20h2q0 9 6 14v2q-3 2-7 2.5 2-8-1-18.5z" />
      <g transform={PAWN_HEAD}>
        <path class="head" d={tokenPath(seat)} />
        <text x="12" y={seat === 2 ? 20 : 17.3}>
          {seat}
        </text>
      </g>
    </svg>
  );
}

/** The mark of ownership: a flag with the seat's colour and shape. */
export function OwnerFlag({ seat }: { seat: number }) {
  return (
    <svg class={`owner-flag seat-${seat}`} viewBox="0 0 24 30" aria-hidden="true">
      <path d="M3 29V2m0 1q5-2 10 0t10 0v15q-5 2-10 0t-10 0" />
      <path d={tokenPath(seat)} transform="translate(7.8 5.2) scale(.44)" />
    </svg>
  );
}
