import { TravelBoard_Kind } from "#v1/travel";
import { shortMoney } from "../../i18n/format";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import { Chapter } from "../../ui/chapter";
import type { RulesProps } from "../game";
import { hardStopMinutes } from "../hard-stop";
import { Building, Picture, Swatch } from "./art";
import { cardEffect, kindName, squareEffect } from "./texts";
import { dataOf } from "./view";

export function Rules({ board, options }: RulesProps) {
  const data = dataOf(board);
  const minutes = Number(options.minutes ?? 20);
  const stop = minutes + hardStopMinutes(options);
  const others = data.squares.flatMap(({ kind, name }, square) => {
    const isFirst = data.squares.findIndex((other) => other.name?.en === name?.en) === square;
    return kind !== TravelBoard_Kind.CITY && isFirst ? { kind, name, square } : [];
  });
  return (
    <>
      <Chapter name="travel.rules.goal" values={{ ...data, ...options }} />
      <Chapter name="travel.rules.turn" values={data} />
      <Chapter name="travel.rules.cities">
        <table class="figures">
          <caption>{t("travel.tolls")}</caption>
          <thead>
            <tr>
              <th>{t("travel.group")}</th>
              {[0, 1, 2, 3].map((level) => (
                <th key={level}>
                  <Building level={level} /> {t(`travel.level.${level}`)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {data.groups.map((group) => (
              <tr key={group.id}>
                <th scope="row">
                  <Swatch group={group} /> {localName(group.name)}
                  <small class="muted-text">{t("travel.price", group)}</small>
                </th>
                {group.tolls.map((toll, level) => (
                  <td key={level}>{shortMoney(toll)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Chapter>
      <Chapter name="travel.rules.squares">
        {others.map(({ kind, name, square }) => (
          <p key={square} class="effect">
            <Picture kind={kindName(kind)} />
            <span>
              <b>{localName(name)}</b> {squareEffect(data, square)}
            </span>
          </p>
        ))}
      </Chapter>
      <Chapter name="travel.rules.cards" values={{ count: data.cards.length }}>
        <ul class="deck">
          {data.cards.map(({ id, name }) => (
            <li key={id}>
              <b>{localName(name)}</b> {cardEffect(data, id)}
            </li>
          ))}
        </ul>
      </Chapter>
      <Chapter name="travel.rules.trades" />
      <Chapter name="travel.rules.debt" />
      <Chapter name="travel.rules.end" values={{ minutes, stop }} />
    </>
  );
}
