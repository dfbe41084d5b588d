// Map geometry: projects degrees to a plane and the plane to pixels, and places labels.
import type { HighwayBoard } from "#v1/highway";
import { ems } from "../ring";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** Pixels are `scale` times the plane, moved by `x` and `y`. */
export interface Camera extends Point {
  scale: number;
}

type Box = Point & Size;

/** A degree of longitude at Korea's latitude, in degrees of latitude. */
const LONGITUDE_SCALE = 0.81;
const UNITS_PER_DEGREE = 100;
const MAX_SCALE = 7;

function flatten(longitude: number, latitude: number): Point {
  return { x: longitude * LONGITUDE_SCALE * UNITS_PER_DEGREE, y: -latitude * UNITS_PER_DEGREE };
}

export function mapGeometry({ sites, coasts }: HighwayBoard) {
  const points = new Map(sites.map((site) => [site.id, flatten(site.longitude, site.latitude)]));
  const shores = coasts.map(({ degrees }) =>
    degrees.flatMap((longitude, at) => (at % 2 ? [] : flatten(longitude, degrees[at + 1] ?? 0))),
  );
  const land = shores.map((shore) => `M${shore.map(pair).join(" ")}z`).join("");
  const pointsOf = (ids: string[]) => ids.flatMap((id) => points.get(id) ?? []);
  return { points, pointsOf, land, mainland: shores[0] ?? [] };
}

export type MapGeometry = ReturnType<typeof mapGeometry>;

/** Whether the sites run more across the map than down it. */
export function isWide({ sites }: HighwayBoard, ids: string[]): boolean {
  const points = sites.flatMap(({ id, longitude, latitude }) =>
    ids.includes(id) ? flatten(longitude, latitude) : [],
  );
  const span = (values: number[]) => Math.max(...values) - Math.min(...values);
  return span(points.map(({ x }) => x)) > 1.4 * span(points.map(({ y }) => y));
}

function pair({ x, y }: Point): string {
  return `${x.toFixed(1)},${y.toFixed(1)}`;
}

/** The path of each segment between two sites, curved so that the whole road is smooth. */
export function roadSegments(points: Point[], isRing: boolean): string[] {
  const at = (index: number) => {
    const kept = isRing ? index % points.length : Math.min(points.length - 1, Math.max(0, index));
    return points.at(kept) ?? { x: 0, y: 0 };
  };
  const controlPoint = (index: number, toward: number) => ({
    x: at(index).x + (at(index + toward).x - at(index - toward).x) / 8,
    y: at(index).y + (at(index + toward).y - at(index - toward).y) / 8,
  });
  return points.slice(isRing ? 0 : 1).map((_, index) => {
    const curve = [controlPoint(index, 1), controlPoint(index + 1, -1), at(index + 1)];
    return `M${pair(at(index))}C${curve.map(pair).join(" ")}`;
  });
}

/** The camera that shows all of `points`, `margin` pixels clear of the edges. */
export function fitCamera(
  points: Point[],
  size: Size,
  margin: number,
  maxScale = MAX_SCALE,
): Camera {
  const { width, height } = size;
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
  const fits = [(width - 2 * margin) / (right - left), (height - 2 * margin) / (bottom - top)];
  const scale = Math.max(0.01, Math.min(maxScale, ...fits));
  return {
    scale,
    x: (width - scale * (left + right)) / 2,
    y: (height - scale * (top + bottom)) / 2,
  };
}

export function project({ x, y }: Point, camera: Camera): Point {
  return { x: x * camera.scale + camera.x, y: y * camera.scale + camera.y };
}

/** Puts each name beside its site, first come first served. One that fits nowhere is left out. */
export function placeNames(
  names: (Point & { text: string })[],
  bounds: Size,
  { radius, fontSize }: { radius: number; fontSize: number },
): (Point & { text: string })[] {
  const reach = radius * 0.8;
  const taken: Box[] = names.map(({ x, y }) => ({
    x: x - reach,
    y: y - reach,
    width: 2 * reach,
    height: 2 * reach,
  }));
  return names.flatMap(({ x, y, text }) => {
    const [width, height, gap] = [ems(text) * fontSize + 2, fontSize + 1, radius + 2];
    const centred = Math.max(0, Math.min(bounds.width - width, x - width / 2));
    const box = [
      { x: x + gap, y: y - height / 2 },
      { x: x - gap - width, y: y - height / 2 },
      { x: centred, y: y - gap - height },
      { x: centred, y: y + gap },
    ]
      .map((corner) => ({ ...corner, width, height }))
      .find((each) => isWithin(each, bounds) && !taken.some((other) => overlap(each, other)));
    if (!box) return [];
    taken.push(box);
    return { text, x: box.x + width / 2, y: box.y + height / 2 };
  });
}

function isWithin({ x, y, width, height }: Box, bounds: Size): boolean {
  return x >= 0 && y >= 0 && x + width <= bounds.width && y + height <= bounds.height;
}

function overlap(one: Box, other: Box): boolean {
  return (
    one.x < other.x + other.width &&
    other.x < one.x + one.width &&
    one.y < other.y + other.height &&
    other.y < one.y + one.height
  );
}
