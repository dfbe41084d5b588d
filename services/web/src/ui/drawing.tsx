// The illustrations' one style: flat colours within an ink outline.

export const COLOURS = {
  ink: "#12304a",
  white: "#ffffff",
  cream: "#fff3d6",
  sand: "#f0cd8a",
  ochre: "#d9a152",
  brown: "#8a5a2b",
  gold: "#ffc93c",
  orange: "#f58540",
  red: "#e0402f",
  pink: "#f79ac0",
  violet: "#a98be8",
  blue: "#2f6fd0",
  sea: "#3fa9e0",
  glass: "#a9dcf5",
  jade: "#6fd0b4",
  green: "#2fa565",
  stone: "#d5dbe0",
  slate: "#5b7188",
  shade: "#12304a30",
  glow: "#ffffff55",
  seat: "var(--seat, #5b7188)",
};

type Colour = keyof typeof COLOURS;

export interface Layer {
  d: string;
  fill?: Colour;
  stroke?: Colour;
  width?: number;
}

/** A shape with an outline. */
export function solid(fill: Colour, d: string): Layer {
  return { d, fill, stroke: "ink" };
}

/** A shape without one. */
export function patch(fill: Colour, d: string): Layer {
  return { d, fill };
}

export function line(stroke: Colour, d: string, width?: number): Layer {
  return { d, stroke, width };
}

export function circle(x: number, y: number, radius: number): string {
  return `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
}

/** A polygon that is symmetric about `x`, from its right half as "half-width,y" pairs. */
export function symmetric(x: number, half: string): string {
  const points = half.split(" ").map((pair) => pair.split(",").map(Number));
  const side = (sign: number) => points.map(([width = 0, y]) => `${x + sign * width} ${y}`);
  return `M${[...side(1), ...side(-1).reverse()].join("L")}z`;
}

/** A relative path, drawn from `y` at each of `xs`. */
export function repeated(xs: number[], y: number, path: string): string {
  return xs.map((x) => `M${x} ${y}${path}`).join("");
}

/** Round-topped openings, centred on `xs` and standing on `y`. */
export function arches(xs: number[], y: number, width: number, height: number): string {
  const radius = width / 2;
  return repeated(xs, y, `h${-radius}v${radius - height}a1 1 0 0 1 ${width} 0V${y}z`);
}

/** For inside an `svg`, in whose units the outline is 1 wide. */
export function Layers({ layers }: { layers: Layer[] }) {
  return (
    <g stroke-linejoin="round" stroke-linecap="round">
      {layers.map(({ d, fill, stroke, width }, index) => (
        <path
          key={index}
          d={d}
          style={{ fill: fill ? COLOURS[fill] : "none" }}
          stroke={stroke && COLOURS[stroke]}
          stroke-width={width}
        />
      ))}
    </g>
  );
}
