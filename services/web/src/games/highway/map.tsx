// The map of Korea. Land and roads are scaled by the camera; sites and names are placed in pixels,
// so that they stay legible at any zoom.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type {
  HighwayBoard,
  HighwayBoard_Facility,
  HighwayBoard_Route,
  HighwayView,
} from "#v1/highway";
import { Button, classes } from "../../ui/button";
import { named } from "../../words/language";
import { t } from "../../words/template";
import {
  type Camera,
  frame,
  type Point,
  placeNames,
  project,
  type Size,
  type Survey,
  stretches,
  survey,
} from "./geometry";
import { Site } from "./site";

/** A map narrower or lower than this zooms to the route in question without being asked. */
const ROOMY_PX = 400;
const TAP_REACH_PX = 30;
const LEGIBLE_SCALE = 1.2;
/** Below this a plate around a chip would only blur its shape. */
const LEAST_PLATED_PX = 5;

/** What an open choice would do to a site. */
export interface Mark {
  kind: "gain" | "lose" | "keep";
  sign: string;
}

type Marks = Map<string, Mark>;

interface Props {
  data: HighwayBoard;
  view?: HighwayView;
  /** The route in question. */
  route?: HighwayBoard_Route;
  marks?: Marks;
  /** The sites that a tap can choose. Lists offer the same ones to the keyboard. */
  tappable?: string[];
  onTap?(site: string): void;
}

export function RoadMap({ data, view, route, marks = new Map(), tappable = [], onTap }: Props) {
  const surveyed = useMemo(() => survey(data), [data]);
  const { points, pointsOf, land } = surveyed;
  const [box, size] = useSize();
  const [flipped, setFlipped] = useState<HighwayBoard_Route>();
  if (flipped && flipped !== route) setFlipped(undefined);
  const isSmall = Math.min(size.width, size.height) < ROOMY_PX;
  const zoomed = route && isSmall !== (flipped === route) ? route : undefined;
  const camera = zoomed
    ? closeUp(surveyed, size, zoomed, marks)
    : overview(surveyed, size, isSmall);
  const plainRadius = Math.min(11, Math.max(3.8, camera.scale * 4.8));
  const radius = zoomed ? Math.max(5.5, plainRadius) : plainRadius;
  const fontSize = isSmall ? 10.5 : 13;
  const sites = data.sites.map((site, index) => ({
    ...site,
    ...project(points.get(site.id) ?? camera, camera),
    seat: view?.chips[index] ?? 0,
    mark: marks.get(site.id) as Mark | undefined,
    isDim: !!route && !route.sites.includes(site.id),
  }));
  const inQuestion = sites
    .filter(({ isDim }) => route && !isDim)
    .sort((one, other) => +!!other.mark - +!!one.mark)
    .map((site) => ({ ...site, text: named(site.name) }));
  const tap = ({ clientX, clientY }: MouseEvent) => {
    const { left = 0, top = 0 } = box.current?.getBoundingClientRect() ?? {};
    const [nearest] = sites
      .filter(({ id }) => tappable.includes(id))
      .map(({ id, x, y }) => ({ id, away: Math.hypot(left + x - clientX, top + y - clientY) }))
      .sort((one, other) => one.away - other.away);
    if (nearest && nearest.away < TAP_REACH_PX) onTap?.(nearest.id);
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
            {placeNames(inQuestion, size, { radius: radius + 2, fontSize }).map(
              ({ text, x, y }) => (
                <text key={text} x={x} y={y}>
                  {text}
                </text>
              ),
            )}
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
        <Site facility={facility} seat={seat} isTiny={radius < LEAST_PLATED_PX} />
      )}
    </g>
  );
}

/** A small map gives up the coast's far ends to show its sites larger. */
function overview({ points, mainland }: Survey, size: Size, isSmall: boolean): Camera {
  const sites = [...points.values()];
  return isSmall ? frame(sites, size, 9) : frame([...sites, ...mainland], size, 6);
}

/** The whole route or, if that would run its new chips together, the part where they go. */
function closeUp({ pointsOf }: Survey, size: Size, route: HighwayBoard_Route, marks: Marks) {
  const camera = frame(pointsOf(route.sites), size, 24);
  const gains = route.sites.filter((id) => marks.get(id)?.kind === "gain");
  const isCramped = gains.length > 1 && camera.scale < LEGIBLE_SCALE;
  return isCramped ? frame(pointsOf(gains), size, 24, LEGIBLE_SCALE * 1.4) : camera;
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
function Roads(props: Props & Pick<Survey, "pointsOf">) {
  const { data, view, route: inQuestion, pointsOf } = props;
  const onTopLast = [...data.routes].sort((a, b) => +(a === inQuestion) - +(b === inQuestion));
  return (
    <>
      {onTopLast.map((route) => {
        const paths = stretches(pointsOf(route.sites), route.ring);
        const deeds = data.squares.flatMap(({ route: id }, at) => (id === route.id ? at : []));
        if (data.squares[deeds[0] ?? 0]?.origin !== route.sites[0]) deeds.reverse();
        const share = Math.ceil(paths.length / deeds.length);
        const emphasis = inQuestion && (route === inQuestion ? "lit" : "dim");
        return (
          <g key={route.id} class={classes("road", emphasis)}>
            <path class="verge" d={paths.join("")} />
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
