import { useState } from "preact/hooks";
import { count } from "../format";
import "./charts.css";

export interface Series {
  name: string;
  colour: string;
}

export interface Point {
  label: string;
  /** One for each series, stacked from the first. */
  values: number[];
}

interface Props {
  label: string;
  series: Series[];
  points: Point[];
  /** An area has one series. */
  shape: "bars" | "area";
  format?(value: number): string;
}

const HEIGHT = 100;
const BAR_WIDTH = 0.76;
/** A bar is never wider than if there were this many. */
const MIN_BARS = 7;

/** The legend gives the values under the pointer. Arrow keys move through them too. */
export function TimeChart({ label, series, points, shape, format = count }: Props) {
  const [picked, setPicked] = useState<number>();
  const last = points.length - 1;
  const index = Math.min(picked ?? last, last);
  const point = points[index];
  if (!point) return null;
  const top = roundUp(Math.max(...points.map(({ values }) => sum(values))));
  const figures = series.map(({ name }, each) => `${name} ${format(point.values[each] ?? 0)}`);
  const pick = ({ currentTarget, offsetX }: PointerEvent) => {
    const along = offsetX / (currentTarget as HTMLElement).clientWidth;
    setPicked(Math.max(0, Math.floor(along * points.length)));
  };
  return (
    <div class="time-chart">
      <div class="chart-legend" aria-hidden="true">
        <b>{point.label}</b>
        {series.map(({ name, colour }, each) => (
          <span key={name} style={{ "--colour": colour }}>
            {name} <b>{format(point.values[each] ?? 0)}</b>
          </span>
        ))}
      </div>
      <div class="y-axis" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </div>
      <div class="plot-area">
        <svg
          viewBox={`0 0 ${points.length} ${HEIGHT}`}
          preserveAspectRatio="none"
          aria-hidden="true"
        >
          {picked !== undefined && <rect class="picked" x={index} width="1" height={HEIGHT} />}
          {series.map(({ name, colour }, each) => (
            <path
              key={name}
              class={shape}
              style={{ "--colour": colour }}
              d={shape === "bars" ? barsPath(points, each, top) : areaPath(points, top)}
            />
          ))}
        </svg>
        <input
          type="range"
          max={last}
          value={index}
          aria-label={label}
          aria-valuetext={`${point.label}: ${figures.join(", ")}`}
          onInput={(event) => setPicked(event.currentTarget.valueAsNumber)}
          onPointerMove={pick}
          onPointerLeave={() => setPicked(undefined)}
          onBlur={() => setPicked(undefined)}
        />
      </div>
      <div class="x-axis" aria-hidden="true">
        {[...new Set([0, last])].map((each) => (
          <span key={each}>{points[each]?.label}</span>
        ))}
      </div>
    </div>
  );
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** The top of the axis: a round number whose half is whole. */
function roundUp(highest: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(1, highest)));
  const tops = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10].map((step) => Math.round(step * unit));
  return tops.find((top) => top >= highest && top % 2 === 0) ?? highest;
}

function barsPath(points: Point[], series: number, top: number): string {
  const width = BAR_WIDTH * Math.min(1, points.length / MIN_BARS);
  const bars = points.map(({ values }, index) => {
    const bottom = HEIGHT * (1 - sum(values.slice(0, series)) / top);
    const height = (HEIGHT * (values[series] ?? 0)) / top;
    return `M${index + (1 - width) / 2} ${bottom}v${-height}h${width}v${height}z`;
  });
  return bars.join("");
}

/** It is closed outside the picture, so that only its upper edge shows a line. */
function areaPath(points: Point[], top: number): string {
  const heights = points.map(({ values }) => HEIGHT * (1 - sum(values) / top));
  const edge = heights.map((y, index) => `L${index + 0.5} ${y}`).join("");
  const [right, below] = [2 * points.length, 2 * HEIGHT];
  return `M${-right} ${below}V${heights[0]}${edge}H${right}V${below}z`;
}
