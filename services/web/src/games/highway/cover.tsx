const ROAD = "M96 150C150 112 262 108 226 84l9-1c70 22-8 36 19 67z";

export function HighwayCover() {
  return (
    <svg viewBox="0 0 400 150" preserveAspectRatio="xMidYMax slice" aria-hidden="true">
      <path fill="#ffdfa8" d="M0 0h400v150H0z" />
      <circle fill="#ff9d5c" cx="238" cy="72" r="30" />
      <path fill="#8fb7b0" d="m0 78 46-34 44 30 52-26 62 40 70-6 52-42 74 44v66H0z" />
      <path fill="#58a273" d="M0 100q70-36 150-14t250-10v74H0z" />
      <path fill="#2f7d56" d="M0 122q70-26 140 4l150 2q50-30 110-18v40H0z" />
      <path fill="#33475b" stroke="#fff" stroke-width="1.5" d={ROAD} />
      <path
        d="M176 150c14-32 98-42 55-66"
        fill="none"
        stroke="#ffc93c"
        stroke-width="2.5"
        stroke-dasharray="9 7"
      />
      <path fill="#d6362b" d="M212 136v-9l5-9h17l5 9v9h-5v-3h-17v3z" />
      <path fill="#cdeefa" d="m216 126 3-6h13l3 6z" />
      <path fill="#12304a" d="M92 80h4v46h-4zM134 80h4v40h-4z" />
      <rect
        fill="#157a45"
        stroke="#fff"
        stroke-width="2"
        x="80"
        y="50"
        width="70"
        height="36"
        rx="5"
      />
      <path fill="#fff" d="M90 60h26v5H90zM90 71h18v5H90zM126 58h16v16l-5-5-9 9-5-5 9-9z" />
    </svg>
  );
}
