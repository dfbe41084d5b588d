// The map of Korea. Land and roads are scaled by the camera; sites and names are placed in pixels,
// so that they stay legible at any zoom.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import {
  type HighwayBoard,
  HighwayBoard_Facility,
  type HighwayBoard_Route,
  type HighwayView,
} from "#v1/highway";
import { Button, classes } from "../../ui/button";
import { tokenPath } from "../../ui/token";
import { named } from "../../words/language";
import { t } from "../../words/template";
import { frame, placeNames, project, type Size, stretches, survey } from "./geometry";
import { facilityName } from "./texts";

/** A map narrower or lower than this zooms to the route in question without being asked. */
const ROOMY_PX = 400;
const TAP_REACH_PX = 30;

/** In the 24 by 24 box of a token. */
const PLATES: Record<string, string> = {
  interchange: "M12 1a11 11 0 1 0 0 22 11 11 0 0 0 0-22z",
  junction: "M5.5 0h13L25.5 12l-7 12h-13L-1.5 12z",
  service_area: "M7 2.5h10a9.5 9.5 0 0 1 0 19H7a9.5 9.5 0 0 1 0-19z",
};

/** What an open choice would do to a site. */
export interface Mark {
  kind: "gain" | "lose" | "keep";
  sign: string;
}

interface Props {
  data: HighwayBoard;
  view?: HighwayView;
  /** The route in question. */
  route?: HighwayBoard_Route;
  marks?: Map<string, Mark>;
  /** The sites that a tap can choose. Lists offer the same ones to the keyboard. */
  tappable?: string[];
  onTap?(site: string): void;
}

export function RoadMap({ data, view, route, marks = new Map(), tappable = [], onTap }: Props) {
  const { points, pointsOf, land, whole } = useMemo(() => survey(data), [data]);
  const [box, size] = useSize();
  const [flipped, setFlipped] = useState<HighwayBoard_Route>();
  if (flipped && flipped !== route) setFlipped(undefined);
  const isSmall = Math.min(size.width, size.height) < ROOMY_PX;
  const zoomed = route && isSmall !== (flipped === route) ? route : undefined;
  const camera = zoomed ? frame(pointsOf(zoomed.sites), size, 26) : frame(whole, size, 4);
  const radius = Math.min(11, Math.max(zoomed ? 5 : 3.4, camera.scale * 4.6));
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
            .map(({ id, x, y, facility, seat, mark, isDim }) => (
              <g
                key={id}
                class={classes("site", isDim && "dim", mark?.kind)}
                data-site={id}
                style={{
                  transform: `translate(${x}px,${y}px) scale(${(mark ? Math.max(radius, 7.5) : radius) / 12})`,
                }}
              >
                <Site facility={facility} seat={seat} mark={mark} />
              </g>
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
function Roads(props: Props & Pick<ReturnType<typeof survey>, "pointsOf">) {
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

interface SiteProps {
  facility: HighwayBoard_Facility;
  seat?: number;
  mark?: Mark;
}

/** A plate whose shape tells what the site is, and on it the chip in its owner's shape. */
function Site({ facility, seat, mark }: SiteProps) {
  const name = facilityName(facility);
  const isBare = !seat && !mark;
  return (
    <>
      {mark && <circle class="halo" r="17" />}
      <path
        class={`plate ${name}`}
        d={PLATES[name]}
        transform={`scale(${isBare ? 0.66 : 1.04}) translate(-12 -12)`}
      />
      {!!seat && (
        <path
          key={seat}
          class={`chip seat-${seat}`}
          d={tokenPath(seat)}
          transform={`scale(${seat % 2 ? 0.74 : 0.88}) translate(-12 ${seat === 2 ? -14 : -12})`}
        />
      )}
      {mark && <text>{mark.sign}</text>}
    </>
  );
}

export function SiteIcon(props: SiteProps) {
  return (
    <svg class="site site-icon" viewBox="-15 -15 30 30" aria-hidden="true">
      <Site {...props} />
    </svg>
  );
}

export function Legend() {
  const { INTERCHANGE, JUNCTION, SERVICE_AREA } = HighwayBoard_Facility;
  return (
    <ul class="legend">
      {[INTERCHANGE, JUNCTION, SERVICE_AREA].map((facility) => (
        <li key={facility}>
          <SiteIcon facility={facility} />
          {t(`highway.facility.${facilityName(facility)}`)}
        </li>
      ))}
    </ul>
  );
}
