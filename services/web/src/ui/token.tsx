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
