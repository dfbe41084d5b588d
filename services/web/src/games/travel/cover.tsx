export const PLANE =
  "M22.5 12c0-1-1.5-1.6-3-1.6h-4.7L9.5 2h-2.2l2.7 8.4H5L3.2 8H1.5l1.2 4-1.2 4h1.7L5 13.6h5L7.3 22h2.2l5.3-8.4h4.7c1.5 0 3-.6 3-1.6z";

const SKYLINE =
  "M0 150v-32h18v-14h14v26h12V96h8V84h4v12h8v54zM74 150l14-42 5-48 2-22 2 22 5 48 14 42h-11q-10-24-20 0zM122 150v-40h16v14h10V92l11-10 11 10v58zM174 150l26-44 26 44zM228 150v-26q14-30 28 0v26zM262 150V98h5V76h-5l3-12h4l1-26 1 26h4l3 12h-5v22h5v52zM286 150v-44h20v18h12V88h18v62zM340 150v-28h12V80l6-26 6 26v42h14v-14h22v42z";

export function TravelCover() {
  return (
    <svg viewBox="0 0 400 150" preserveAspectRatio="xMidYMax slice" aria-hidden="true">
      <path fill="#8fd8f2" d="M0 0h400v150H0z" />
      <circle fill="#ffd966" cx="200" cy="112" r="56" />
      <path
        fill="#fff"
        d="M22 62a11 11 0 0 1 20-8 9 9 0 0 1 16 8zM290 70a12 12 0 0 1 22-9 10 10 0 0 1 18 9z"
      />
      <path fill="#5fb4dc" d={SKYLINE} transform="matrix(-1 0 0 .8 390 30)" />
      <path fill="#1f5b87" d={SKYLINE} />
      <path
        d="M10 96Q90 30 208 46"
        fill="none"
        stroke="#fff"
        stroke-width="2.5"
        stroke-dasharray="2 8"
        stroke-linecap="round"
      />
      <path fill="#d6362b" d={PLANE} transform="translate(216 27) rotate(8) scale(1.6)" />
    </svg>
  );
}
