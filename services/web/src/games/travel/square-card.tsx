import type { TravelBoard_Group } from "#v1/travel";
import { money, shortMoney } from "../../i18n/format";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import { ChoiceButton } from "../../table/choice";
import { Button, classes } from "../../ui/button";
import { Token } from "../../ui/token";
import type { AtTable } from "../game";
import { Building, Picture, SquarePicture, Swatch } from "./art";
import { kindName, squareEffect } from "./texts";
import * as travel from "./view";

interface Props extends AtTable {
  square: number;
}

/** All about one square. Its arrows go round the board, or round the cities on offer. */
export function SquareCard({ table, square }: Props) {
  const data = travel.dataOf(table.board);
  const group = travel.groupOf(table, square);
  const targets = travel.targetsOf(table);
  const browsable = targets.length ? targets : data.squares.map((_, index) => index);
  const pick = (picked: number | undefined) => () => {
    table.picked.value = picked;
  };
  const next = browsable.find((other) => other > square) ?? browsable[0];
  const previous = browsable.findLast((other) => other < square) ?? browsable.at(-1);
  const isTapped = table.picked.value !== undefined;
  const canBrowse = next !== square && (isTapped || targets.length > 0);
  return (
    <section
      class="square-card"
      aria-label={travel.nameOf(table, square)}
      onKeyDown={(event) => event.key === "Escape" && pick(undefined)()}
    >
      {group && (
        <div class={`plot sky-${group.pattern}`}>
          <i class={`ground pattern-${group.pattern}`} />
          <SquarePicture table={table} square={square} />
        </div>
      )}
      <header>
        {canBrowse && (
          <Button
            repeatable
            variant="quiet"
            icon="left"
            label={t("travel.previous")}
            onPress={pick(previous)}
          />
        )}
        <h2 aria-live="polite">
          {travel.nameOf(table, square)}
          {group && (
            <small>
              <Swatch group={group} /> {localName(group.name)}
            </small>
          )}
        </h2>
        {canBrowse && (
          <Button
            repeatable
            variant="quiet"
            icon="right"
            label={t("travel.next")}
            onPress={pick(next)}
          />
        )}
      </header>
      {group ? (
        <CityFacts table={table} square={square} group={group} />
      ) : (
        <p class="effect">
          <Picture kind={kindName(data.squares[square]?.kind ?? 0)} />
          {squareEffect(data, square)}
        </p>
      )}
      {isTapped && (
        <div class="button-row">
          <Sale table={table} square={square} />
          <Button onPress={pick(undefined)}>{t("close")}</Button>
        </div>
      )}
    </section>
  );
}

function CityFacts({ table, square, group }: Props & { group: TravelBoard_Group }) {
  const city = travel.cityOf(table, square);
  const tolls = group.tolls.map((toll, level) =>
    !level && city?.monopoly ? group.monopolyToll : toll,
  );
  return (
    <>
      <p class="owner">
        {city ? <Token seat={city.owner} /> : null}
        <span class="name">{city ? table.seatName(city.owner) : t("travel.for_sale", group)}</span>
        {city?.monopoly && <span class="tag">{t("travel.monopoly")}</span>}
      </p>
      <h3>{t("travel.tolls")}</h3>
      <dl class={classes("tolls", city && `seat-${city.owner}`)}>
        {tolls.map((toll, level) => (
          <div key={level} aria-current={city?.level === level}>
            <dt>
              <Building level={level} />
              {t(`travel.level.${level}`)}
            </dt>
            <dd>
              <span class="long">{money(toll)}</span>
              <span class="short">{shortMoney(toll)}</span>
            </dd>
          </div>
        ))}
      </dl>
      <p class="small-print">{t("travel.costs", group)}</p>
    </>
  );
}

function Sale({ table, square }: Props) {
  const [choice] = travel.choicesOf(table, "sell", square);
  if (!choice) return null;
  const sale = { ...travel.cityOf(table, square), proceeds: choice.proceeds };
  const confirmation = {
    question: table.say("travel.confirm.sell", sale),
    warning: t("travel.confirm.sell.warning", sale),
    action: t("confirm.sell"),
  };
  return (
    <ChoiceButton
      key={`${square} ${sale.level}`}
      table={table}
      choice={choice}
      confirmation={confirmation}
    >
      {t("travel.sell_level", travel.cityOf(table, square))}
    </ChoiceButton>
  );
}
