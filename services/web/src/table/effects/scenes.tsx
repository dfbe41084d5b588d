// A picture for each big moment, in a 120 by 76 box. Without its animation each shows its end.
import type { ComponentChildren, ComponentType } from "preact";
import type { AtTable } from "../../games/game";
import { Layers, line } from "../../ui/drawing";
import { OwnerFlag, Pawn } from "../../ui/token";
import type { Moment } from "../moments";
import * as art from "./drawings";
import "./scenes.css";

type Props = AtTable & { moment: Moment };

interface MoveProps {
  /** A class of scenes.css. */
  as: string;
  /** In seconds. */
  after?: number;
  children: ComponentChildren;
}

function Move({ as, after = 0, children }: MoveProps) {
  return (
    <g class={`move ${as}`} style={{ "--after": `${after}s` }}>
      {children}
    </g>
  );
}

/** Stands a picture on `y`, centred on `x`. */
function At(props: { x: number; y: number; size: number; children: ComponentChildren }) {
  const { x, y, size, children } = props;
  return (
    <svg class="at" x={x - size / 2} y={y - size} width={size} height={size} aria-hidden="true">
      {children}
    </svg>
  );
}

function Rays() {
  return (
    <Move as="turn">
      <Layers layers={art.RAYS} />
    </Move>
  );
}

function Sparkles({ at }: { at: [x: number, y: number][] }) {
  return (
    <>
      {at.map(([x, y], index) => (
        <Move key={index} as="grow" after={0.6 + index * 0.1}>
          <Layers layers={art.sparkle(x, y)} />
        </Move>
      ))}
    </>
  );
}

function Picture({ table, square = 0 }: AtTable & { square?: number }) {
  const { SquarePicture } = table.game;
  return SquarePicture ? <SquarePicture table={table} square={square} /> : null;
}

function Hotel({ table, moment }: Props) {
  return (
    <>
      <Rays />
      <At x={31} y={68} size={48}>
        <Picture table={table} square={moment.squares?.[0]} />
      </At>
      <Move as="rise">
        <Layers layers={art.HOTEL} />
      </Move>
      <Layers layers={art.LAWN} />
      <Sparkles
        at={[
          [60, 14],
          [108, 16],
          [113, 33],
        ]}
      />
    </>
  );
}

function Monopoly({ table, moment: { squares = [], seats } }: Props) {
  const width = Math.min(40, 116 / squares.length);
  return (
    <>
      <Rays />
      {squares.map((square, index) => {
        const x = 60 + (index - (squares.length - 1) / 2) * width;
        return (
          <g key={square}>
            <Move as="drop" after={0.4 + index * 0.13}>
              <Layers layers={[line("ink", `M${x + width / 40} ${67 - width}V68`, 1)]} />
              <At x={x + width / 4} y={69 - width} size={width * 0.75}>
                <OwnerFlag seat={seats[0] ?? 0} />
              </At>
            </Move>
            <Move as="rise" after={index * 0.1}>
              <At x={x} y={68} size={width}>
                <Picture table={table} square={square} />
              </At>
            </Move>
          </g>
        );
      })}
      <Layers layers={art.LAWN} />
    </>
  );
}

function Toll({ moment: { seats, payee = 0 } }: Props) {
  return (
    <>
      <Rays />
      <Layers layers={art.ROAD} />
      <Move as="shake" after={0.25}>
        <At x={18} y={68} size={36}>
          <Pawn seat={seats[0] ?? 0} />
        </At>
        <Layers layers={art.SWEAT} />
      </Move>
      <Move as="lower">
        <Layers layers={art.BARRIER} />
      </Move>
      <Layers layers={art.BARRIER_POST} />
      <Move as="cheer" after={0.7}>
        <At x={103} y={68} size={36}>
          <Pawn seat={payee} />
        </At>
      </Move>
      {(
        [
          [90, 22],
          [76, 14],
          [60, 11],
          [44, 14],
          [30, 22],
        ] as const
      ).map(([x, y], index) => (
        <g key={x} style={{ "--back": `${18 - x}px` }}>
          <Move as="toss" after={0.3 + index * 0.1}>
            <Layers layers={art.coin(x, y)} />
          </Move>
        </g>
      ))}
    </>
  );
}

function Island({ moment }: Props) {
  return (
    <>
      <Layers layers={art.ISLAND} />
      <Move as="sway">
        <Layers layers={art.PALM} />
      </Move>
      <Move as="drop" after={0.1}>
        <At x={47} y={58} size={30}>
          <Pawn seat={moment.seats[0] ?? 0} />
        </At>
      </Move>
      <Move as="swim">
        <Layers layers={art.FIN} />
      </Move>
      <Move as="drift">
        <Layers layers={art.WAVES} />
      </Move>
    </>
  );
}

function Route({ table, moment }: Props) {
  return (
    <>
      <Rays />
      <Layers layers={art.HILLS} />
      <Move as="grow" after={0.15}>
        <At x={60} y={42} size={38}>
          <Picture table={table} square={moment.squares?.[0]} />
        </At>
      </Move>
      <Layers layers={art.ROAD} />
      <Layers layers={art.FINISH_FLAG} />
      <Move as="drive">
        <Layers layers={art.CAR} />
      </Move>
      <Sparkles
        at={[
          [30, 14],
          [90, 11],
          [20, 30],
        ]}
      />
    </>
  );
}

function Bankruptcy({ moment }: Props) {
  return (
    <>
      <Move as="drop">
        <Layers layers={art.RAIN} />
      </Move>
      <Layers layers={art.CLOUD} />
      <Layers layers={art.ROAD.slice(0, 1)} />
      <Move as="topple" after={0.4}>
        <At x={48} y={63} size={36}>
          <Pawn seat={moment.seats[0] ?? 0} />
        </At>
      </Move>
      <Move as="split-left" after={0.3}>
        <Layers layers={art.PIGGY_BANK_BACK} />
      </Move>
      <Move as="split-right" after={0.3}>
        <Layers layers={art.PIGGY_BANK_FRONT} />
      </Move>
    </>
  );
}

function Leader({ moment }: Props) {
  return (
    <>
      <Rays />
      <Move as="rise">
        <Layers layers={art.PODIUM} />
        <At x={60} y={58} size={38}>
          <Pawn seat={moment.seats[0] ?? 0} />
        </At>
      </Move>
      <Move as="drop" after={0.45}>
        <Layers layers={art.CROWN} />
      </Move>
      <Sparkles
        at={[
          [34, 20],
          [86, 16],
          [94, 38],
        ]}
      />
    </>
  );
}

function LastRound() {
  return (
    <>
      <Rays />
      <Move as="shake" after={0.1}>
        <Layers layers={art.ALARM_CLOCK} />
        <Move as="sweep">
          <Layers layers={art.CLOCK_HAND} />
        </Move>
      </Move>
      <Move as="grow" after={0.3}>
        <Layers layers={art.RINGING} />
      </Move>
    </>
  );
}

function Win({ moment }: Props) {
  return (
    <>
      <Rays />
      <Move as="grow">
        <Layers layers={art.TROPHY} />
      </Move>
      <Layers layers={art.LAWN} />
      {moment.seats.map((seat, index) => (
        <Move key={seat} as="cheer" after={0.4}>
          <At x={[28, 92, 11, 109][index] ?? 0} y={70} size={36}>
            <Pawn seat={seat} />
          </At>
        </Move>
      ))}
      <Sparkles
        at={[
          [20, 16],
          [100, 12],
          [106, 28],
        ]}
      />
    </>
  );
}

export const SCENES: Record<Moment["kind"], ComponentType<Props>> = {
  hotel: Hotel,
  monopoly: Monopoly,
  toll: Toll,
  island: Island,
  route: Route,
  bankruptcy: Bankruptcy,
  leader: Leader,
  last_round: LastRound,
  win: Win,
};
