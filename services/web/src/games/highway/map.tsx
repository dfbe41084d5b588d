// The map of Korea. Land and roads are scaled by the camera; sites and names are placed in pixels,
// so that they stay legible at any zoom.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type {
  HighwayBoard,
  HighwayBoard_Facility,
  HighwayBoard_Route,
  HighwayView,
} from "#v1/highway";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import { Button, classes } from "../../ui/button";
import {
  type Camera,
  fitCamera,
  type MapGeometry,
  mapGeometry,
  type Point,
  placeNames,
  project,
  roadSegments,
  type Size,
} from "./geometry";
import { Site } from "./site";

/** A map narrower or shorter than this zooms to the focused route by default. */
const SMALL_MAP_PX = 400;
const TAP_RADIUS_PX = 16;
const LEGIBLE_SCALE = 1.2;
/** Below this a plate around a chip would only blur its shape. */
const MIN_PLATE_PX = 5;

/** What an open choice would do to a site. */
export interface Mark {
  kind: "gain" | "lose" | "keep";
  sign: string;
}

type Marks = Map<string, Mark>;

interface Props {
  data: HighwayBoard;
  view?: HighwayView;
  /** The focused route. */
  route?: HighwayBoard_Route;
  marks?: Marks;
  /** The sites that a tap can choose. Lists offer the same ones to the keyboard. */
  tappable?: string[];
  onTap?(site: string): void;
}

export function RoadMap({ data, view, route, marks = new Map(), tappable = [], onTap }: Props) {
  const geometry = useMemo(() => mapGeometry(data), [data]);
  const { points, pointsOf, land } = geometry;
  const [box, size] = useSize();
  const [flipped, setFlipped] = useState<HighwayBoard_Route>();
  if (flipped && flipped !== route) setFlipped(undefined);
  const isSmall = Math.min(size.width, size.height) < SMALL_MAP_PX;
  const zoomed = route && isSmall !== (flipped === route) ? route : undefined;
  const camera = zoomed
    ? closeUp(geometry, size, zoomed, marks)
    : overview(geometry, size, isSmall);
  const plainRadius = Math.min(11, Math.max(3.8, camera.scale * 4.8));
  const radius = zoomed ? Math.max(5.5, plainRadius) : plainRadius;
  const fontSize = isSmall ? 11 : 13;
  const sites = data.sites.map((site, index) => ({
    ...site,
    ...project(points.get(site.id) ?? camera, camera),
    seat: view?.chips[index] ?? 0,
    mark: marks.get(site.id) as Mark | undefined,
    isDim: !!route && !route.sites.includes(site.id),
  }));
  const focused = sites
    .filter(({ isDim }) => route && !isDim)
    .sort((one, other) => +!!other.mark - +!!one.mark)
    .map((site) => ({ ...site, text: localName(site.name) }));
  const tap = ({ clientX, clientY }: MouseEvent) => {
    const { left = 0, top = 0 } = box.current?.getBoundingClientRect() ?? {};
    const [nearest] = sites
      .map(({ id, x, y }) => ({ id, distance: Math.hypot(left + x - clientX, top + y - clientY) }))
      .sort((one, other) => one.distance - other.distance);
    const isHit = nearest && nearest.distance < TAP_RADIUS_PX;
    if (isHit && tappable.includes(nearest.id)) onTap?.(nearest.id);
  };
  return (
    <div ref={box} class={classes("road-map", zoomed && "zoomed", tappable.length && "tappable")}>
      {size.width > 0 && (
        // biome-ignore lint/a11y/useKeyWithClickEvents: see `tappable`.
        <svg role="img" aria-label={t("highway.map")} style={{ "--radius": radius }} onClick={tap}>
          <g style={{ transform: `translate(${camera.x}px,${camera.y}px) scale(${camera.scale})` }}>
            <path class="shallows" d={land} />
            <path class="land" d={land} />
            <Roads data={data} view={view} route={route} pointsOf={pointsOf} />
          </g>
          {sites
            .sort((one, other) => +!!one.mark - +!!other.mark)
            .map((site) => (
              <PlacedSite key={site.id} {...site} radius={site.isDim ? plainRadius : radius} />
            ))}
          <g key={`${route?.id} ${!zoomed}`} class="site-names" font-size={fontSize}>
            {placeNames(focused, size, { radius: radius + 2, fontSize }).map(({ text, x, y }) => (
              <text key={text} x={x} y={y}>
                {text}
              </text>
            ))}
          </g>
        </svg>
      )}
      {route && (
        <Button
          class="zoom"
          icon={zoomed ? "minus" : "plus"}
          label={t(zoomed ? "highway.map.whole" : "highway.map.zoom")}
          onPress={() => setFlipped(flipped ? undefined : route)}
        />
      )}
    </div>
  );
}

interface PlacedProps extends Point {
  id: string;
  facility: HighwayBoard_Facility;
  seat: number;
  mark: Mark | undefined;
  isDim: boolean;
  radius: number;
}

function PlacedSite({ id, x, y, facility, seat, mark, isDim, radius }: PlacedProps) {
  const scale = (mark ? Math.max(radius, 7.5) : radius) / 12;
  return (
    <g
      class={classes("site", isDim && "dim", mark?.kind)}
      data-site={id}
      style={{ transform: `translate(${x}px,${y}px) scale(${scale})` }}
    >
      {mark ? (
        <>
          <circle class="halo" r="13" />
          <text>{mark.sign}</text>
        </>
      ) : (
        <Site facility={facility} seat={seat} isTiny={radius < MIN_PLATE_PX} />
      )}
    </g>
  );
}

/** A small map gives up the coast's far ends to show its sites larger. */
function overview({ points, mainland }: MapGeometry, size: Size, isSmall: boolean): Camera {
  const sites = [...points.values()];
  return isSmall ? fitCamera(sites, size, 9) : fitCamera([...sites, ...mainland], size, 6);
}

/** The whole route or, if that would run its new chips together, the part where they go. */
function closeUp({ pointsOf }: MapGeometry, size: Size, route: HighwayBoard_Route, marks: Marks) {
  const camera = fitCamera(pointsOf(route.sites), size, 24);
  const gains = route.sites.filter((id) => marks.get(id)?.kind === "gain");
  const isCramped = gains.length > 1 && camera.scale < LEGIBLE_SCALE;
  return isCramped ? fitCamera(pointsOf(gains), size, 24, LEGIBLE_SCALE * 1.4) : camera;
}

function useSize() {
  const box = useRef<HTMLDivElement>(null);
  const [size, setSize] = useState<Size>({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setSize(entry.contentRect));
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  return [box, size] as const;
}

/** Each road in its owner's colour. Of two deeds, each colours the half at its own end. */
function Roads(props: Props & Pick<MapGeometry, "pointsOf">) {
  const { data, view, route: focused, pointsOf } = props;
  const onTopLast = [...data.routes].sort((a, b) => +(a === focused) - +(b === focused));
  return (
    <>
      {onTopLast.map((route) => {
        const paths = roadSegments(pointsOf(route.sites), route.ring);
        const deeds = data.squares.flatMap(({ route: id }, at) => (id === route.id ? at : []));
        if (data.squares[deeds[0] ?? 0]?.origin !== route.sites[0]) deeds.reverse();
        const share = Math.ceil(paths.length / deeds.length);
        const emphasis = focused && (route === focused ? "focused" : "dim");
        return (
          <g key={route.id} class={classes("road", emphasis)}>
            <path class="road-edge" d={paths.join("")} />
            {deeds.map((square, half) => (
              <path
                key={square}
                class={`lane seat-${view?.owners[square] ?? 0}`}
                d={paths.slice(half * share, (half + 1) * share).join("")}
              />
            ))}
          </g>
        );
      })}
    </>
  );
}
