import { useEffect } from "preact/hooks";
import { money, shortMoney } from "../../i18n/format";
import type { Table } from "../../table/table";
import { classes } from "../../ui/button";
import { Token } from "../../ui/token";
import type { AtTable } from "../game";
import { ems, type Face, Ring } from "../ring";
import { Building, Picture } from "./art";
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
  const facts = city ? table.say("travel.owned", city) : figure > 0 && money(figure);
  // The left and right sides' squares are wide and low, and have one line for a name.
  const isWide = square % (squares.length / 2) <= squares.length / 4;
  return {
    class: classes(
      `kind-${kindName(kind)}`,
      city && `owned seat-${city.owner}`,
      isTarget && "target",
    ),
    label: facts ? `${name}, ${facts}` : name,
    ems: Math.max(...(isWide ? [name] : name.split(" ")).map(ems)),
    content: group ? (
      <>
        <span class={`band pattern-${group.pattern}`}>
          {city && <Token seat={city.owner} />}
          {city && <Building key={city.level} level={city.level} />}
        </span>
        <span class="place">{name}</span>
        <span class="figure">
          <span class="long">{money(figure)}</span>
          <span class="short">{shortMoney(figure)}</span>
        </span>
      </>
    ) : (
      <>
        <Picture kind={kindName(kind)} />
        <span class="place">{name}</span>
      </>
    ),
  };
}
