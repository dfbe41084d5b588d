import { useState } from "preact/hooks";
import type { HighwayBoard } from "#v1/highway";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import { Chapter } from "../../ui/chapter";
import type { RulesProps } from "../game";
import { hardStopMinutes } from "../hard-stop";
import { Emblem } from "./art";
import { RoadMap } from "./map";
import { Legend } from "./site";
import { cardEffect, squareEffect } from "./texts";
import { Tolls } from "./tolls";
import { dataOf, routeOf } from "./view";

export function Rules({ board, options }: RulesProps) {
  const data = dataOf(board);
  const kinds = data.squares.map(({ kind }) => kind);
  return (
    <>
      <Chapter name="highway.rules.goal" values={{ ...data, ...options }} />
      <Chapter name="highway.rules.turn" values={data} />
      <Chapter name="highway.rules.deeds" values={data}>
        <DeedLookup data={data} />
      </Chapter>
      <Chapter name="highway.rules.squares">
        {data.squares.map(
          (square, at) =>
            !square.price &&
            kinds.indexOf(square.kind) === at && (
              <p key={square.kind} class="effect">
                <Emblem square={square} />
                <span>
                  <b>{localName(square.name)}</b> {squareEffect(data, at)}
                </span>
              </p>
            ),
        )}
      </Chapter>
      <Chapter name="highway.rules.cards" values={{ count: data.cards.length }}>
        <ul class="deck">
          {data.cards.map(({ id, name }) => (
            <li key={id}>
              <b>{localName(name)}</b> {cardEffect(data, id)}
            </li>
          ))}
        </ul>
      </Chapter>
      <Chapter name="highway.rules.debt" values={data} />
      <Chapter name="highway.rules.end" values={{ minutes: hardStopMinutes(options) }} />
      <Chapter name="highway.rules.ours" values={data} />
    </>
  );
}

/** Any deed's route and table, to look up before playing. */
function DeedLookup({ data }: { data: HighwayBoard }) {
  const [square, setSquare] = useState(data.squares.findLastIndex(({ route }) => route));
  const deed = data.squares[square];
  return (
    <div class="deed-lookup stack">
      <label class="field">
        {t("highway.rules.look_up")}
        <select value={square} onChange={(event) => setSquare(Number(event.currentTarget.value))}>
          {data.squares.map(
            ({ price, name }, at) =>
              price > 0 && (
                <option key={at} value={at}>
                  {localName(name)}
                </option>
              ),
          )}
        </select>
      </label>
      <RoadMap data={data} route={routeOf(data, square)} />
      <Legend />
      {deed && <p>{t(deed.route ? "highway.costs" : "highway.no_sites", deed)}</p>}
      {deed && <Tolls deed={deed} />}
    </div>
  );
}
