import { useEffect } from "preact/hooks";
import { money } from "../../i18n/format";
import type { Table } from "../../table/table";
import { classes } from "../../ui/button";
import { OwnerFlag } from "../../ui/token";
import { Figure, FigureKey } from "../figure";
import { FittedText } from "../fitted-text";
import type { AtTable } from "../game";
import { ems, type Face, Ring } from "../ring";
import { Building, Picture, SquarePicture, WorldMap } from "./art";
import { Middle } from "./middle";
import { kindName } from "./texts";
import * as travel from "./view";

export function Board({ table }: AtTable) {
  const targets = travel.targetsOf(table);
  const hinted = travel.squareOf(table.hinted);
  useEffect(() => {
    if (hinted !== undefined) table.picked.value = hinted;
  }, [table.hinted]);
  const { squares } = travel.dataOf(table.board);
  return (
    <Ring
      table={table}
      class="travel-board"
      faces={squares.map((_, square) => faceOf(table, square, targets.includes(square)))}
      standing={travel.viewOf(table).players.map(({ square }) => square)}
      focus={travel.focusOf(table)}
    >
      <WorldMap />
      <FigureKey />
      <Middle table={table} />
    </Ring>
  );
}

function faceOf(table: Table, square: number, isTarget: boolean): Face {
  const { squares } = travel.dataOf(table.board);
  const { kind = 0, amount = 0 } = squares[square] ?? {};
  const name = travel.nameOf(table, square);
  const group = travel.groupOf(table, square);
  const city = travel.cityOf(table, square);
  const figure = city?.toll ?? group?.price ?? amount;
  const facts = city
    ? table.say("travel.owned", city)
    : figure > 0 && `${group ? table.say("board.price") : ""} ${money(figure)}`.trim();
  return {
    class: classes(
      `kind-${kindName(kind)}`,
      city && `owned seat-${city.owner}`,
      city?.monopoly && "monopoly",
      isTarget && "target",
    ),
    label: facts ? `${name}, ${facts}` : name,
    ems: ems(name),
    content: group ? (
      <>
        <span class={`plot sky-${group.pattern}`}>
          <i class={`ground pattern-${group.pattern}`} />
          <SquarePicture table={table} square={square} />
          {city?.level === 0 && <OwnerFlag key={city.owner} seat={city.owner} />}
          {city && <Building key={`level ${city.level}`} level={city.level} owner={city.owner} />}
        </span>
        <FittedText class="place">{name}</FittedText>
        <Figure kind={city ? "toll" : "price"} amount={figure} />
      </>
    ) : (
      <>
        <Picture kind={kindName(kind)} />
        <FittedText class="place">{name}</FittedText>
      </>
    ),
  };
}
