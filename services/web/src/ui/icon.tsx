// Line drawings in a 24 by 24 box.
const PATHS = {
  menu: "M4 6h16M4 12h16M4 18h16",
  close: "M6 6l12 12M18 6 6 18",
  left: "m15 5-7 7 7 7",
  right: "m9 5 7 7-7 7",
  down: "m5 9 7 7 7-7",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  check: "m5 13 4 4L19 7",
  chat: "M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-6l-5 4v-4H6a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3zM8 10.5h.01M12 10.5h.01M16 10.5h.01",
  send: "M4 12 20 4l-5 16-3-6zM12 14l8-10",
  sound: "M4 9v6h4l5 4V5L8 9zM16 9a4 4 0 0 1 0 6M18.5 6a8 8 0 0 1 0 12",
  muted: "M4 9v6h4l5 4V5L8 9zM17 9l5 6M22 9l-5 6",
  globe: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18",
  book: "M12 6C10 4 6 4 3 5v14c3-1 7-1 9 1 2-2 6-2 9-1V5c-3-1-7-1-9 1zv14",
  exit: "M10 4H5v16h5M10 12h11m-4-4 4 4-4 4",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  share: "M12 15V3M8 7l4-4 4 4M5 12v8h14v-8",
  bulb: "M9 18h6M10 21h4M9 15c0-2-3-3-3-6a6 6 0 0 1 12 0c0 3-3 4-3 6z",
  wallet: "M4 7h16v13H4zV5l12-2v4M16 13.5h.01",
  swap: "M4 8h15m-4-4 4 4-4 4M20 16H5m4-4-4 4 4 4",
  clock: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zM12 7v5l3 2",
  list: "M9 6h11M9 12h11M9 18h11M4 6h.01M4 12h.01M4 18h.01",
  offline:
    "M3 3l18 18M2 9l4-3M11 5c4 0 8 1 11 4M6 13l4-2M16 11.5l2 1.5M9 16.5c2-1.5 4-1.5 6 0M12 20h.01",
  crown: "M4 18 3 7l5 4 4-6 4 6 5-4-1 11z",
  star: "m12 3 2.8 6 6.2.7-4.6 4.3 1.2 6.5-5.6-3.3-5.6 3.3L7.6 14 3 9.7 9.2 9z",
  hotel: "M6 4v16M18 4v16M6 12h12",
  flag: "M5 22V3h15l-4 5 4 5H5",
  won: "m3 5 4.5 14L12 6l4.5 13L21 5M2 12h20",
  palm: "M4 21h16M12 21V8M3 11q4-6 9-3 5-3 9 3M6 3q5 0 6 5 1-5 6-5",
  road: "M8 3 3 21M16 3l5 18M12 5v3M12 12v2M12 18v3",
  trophy: "M7 3h10v7a5 5 0 0 1-10 0zM7 5H3q0 6 4 6M17 5h4q0 6-4 6M12 15v6M8 21h8",
  dice: "M7 3h10a4 4 0 0 1 4 4v10a4 4 0 0 1-4 4H7a4 4 0 0 1-4-4V7a4 4 0 0 1 4-4zM8 8h.01M16 8h.01M12 12h.01M8 16h.01M16 16h.01",
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  download: "M12 3v12m-4-4 4 4 4-4M5 16v4h14v-4",
  bolt: "M13 3 5 14h6l-1 7 8-11h-6z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4 21c0-8 16-8 16 0",
  people:
    "M9 4a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7zM2 20c0-7 14-7 14 0M16 4.5a3.5 3.5 0 0 1 0 6.5M19 15c2 1 3 3 3 5",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
