import { useRef } from "preact/hooks";
import { ChoiceButton } from "../../table/choice";
import type { Table } from "../../table/table";
import { Button } from "../../ui/button";
import { shortMoney } from "../../words/figures";
import { named } from "../../words/language";
import { t } from "../../words/template";
import type { AtTable } from "../game";
import * as intent from "./intent";
import { deedName, labelOf, siteName } from "./texts";
import * as highway from "./view";

export function question(table: Table): string {
  const { debt, doubles, players } = highway.viewOf(table);
  const kind = table.view.prompt?.kind;
  if (kind === "roll") return t(doubles ? `highway.ask.double.${doubles}` : "turn.yours");
  return t(`highway.ask.${kind}`, {
    deed: labelOf(highway.dataOf(table.board), highway.moverSquare(table)),
    short: (debt?.amount ?? 0) - highway.cashOf(table, table.seat),
    resting: players[table.seat - 1]?.resting,
  });
}

export function Controls({ table }: AtTable) {
  const kind = table.view.prompt?.kind;
  const [claim] = highway.choicesOf(table, "claim");
  const [skip] = highway.choicesOf(table, "skip");
  return (
    <>
      <Answers table={table} />
      {claim && (
        <ChoiceButton table={table} choice={claim} look="primary">
          {t("highway.claim")}
        </ChoiceButton>
      )}
      {skip && (
        <ChoiceButton table={table} choice={skip}>
          {t(`highway.skip.${kind}`)}
        </ChoiceButton>
      )}
    </>
  );
}

function Answers({ table }: AtTable) {
  const offered = (kind: highway.MoveKind) => ({
    table,
    choice: highway.choicesOf(table, kind)[0],
  });
  switch (table.view.prompt?.kind) {
    case "roll":
      return <ChoiceButton {...offered("roll")} look="primary" icon="dice" />;
    case "rest":
      return (
        <ChoiceButton {...offered("roll")} look="primary">
          {t("highway.try_double")}
        </ChoiceButton>
      );
    case "buy":
      return <ChoiceButton {...offered("buy")} look="primary" />;
    case "build":
      return (
        <>
          {highway.choicesOf(table, "build").map((choice) => (
            <ChoiceButton key={choice.cost} table={table} choice={choice} look="primary" />
          ))}
        </>
      );
    case "gift":
      return <Gift table={table} />;
    case "debt":
      return (
        <>
          <Sale table={table} />
          <ChoiceButton {...offered("autoSell")} />
        </>
      );
    default:
      return null;
  }
}

function Gift({ table }: AtTable) {
  const { sites } = highway.dataOf(table.board);
  const list = useRef<HTMLSelectElement>(null);
  const gifts = intent.gifts(table);
  const picked = intent.giftSite(table) ?? "";
  // A junction is listed once, under the first of its routes.
  const routes = highway.routesOwnFirst(table);
  const groups = routes.map((route) => ({
    route,
    empty: route.sites
      .filter((id) => gifts.has(id) && routes.find((each) => each.sites.includes(id)) === route)
      .flatMap((id) => sites.find((site) => site.id === id) ?? []),
  }));
  const pick = (site: string) => {
    table.picked.value = undefined;
    intent.pickSite(table, site);
  };
  return (
    <>
      <select
        ref={list}
        class="highway-list"
        aria-label={t("highway.pick_site")}
        value={picked}
        onChange={({ currentTarget }) => pick(currentTarget.value)}
      >
        <option value="" disabled>
          {t("highway.pick_site")}
        </option>
        {groups
          .filter(({ empty }) => empty.length)
          .map(({ route, empty }) => (
            <optgroup key={route.id} label={named(route.name)}>
              {empty.map((site) => (
                <option key={site.id} value={site.id}>
                  {siteName(site)}
                </option>
              ))}
            </optgroup>
          ))}
      </select>
      {picked ? (
        <ChoiceButton table={table} choice={gifts.get(picked)} look="primary">
          {t("highway.place")}
        </ChoiceButton>
      ) : (
        // It is the first button, so Enter leads to the list and does not throw the chip away.
        <Button onPress={() => list.current?.focus()}>{t("highway.place")}</Button>
      )}
    </>
  );
}

function Sale({ table }: AtTable) {
  const sale = intent.saleOf(table);
  return (
    <>
      <select
        class="highway-list"
        aria-label={t("highway.pick_deed")}
        value={sale?.square ?? ""}
        onChange={({ currentTarget }) => {
          table.picked.value = Number(currentTarget.value);
        }}
      >
        <option value="" disabled>
          {t("highway.pick_deed")}
        </option>
        {[...intent.sales(table)].map(([square, { proceeds }]) => (
          <option key={square} value={square}>
            {deedName(highway.dataOf(table.board), square)} +{shortMoney(proceeds)}
          </option>
        ))}
      </select>
      <ChoiceButton table={table} choice={sale?.choice} look="primary">
        {t("highway.sell")}
      </ChoiceButton>
    </>
  );
}
