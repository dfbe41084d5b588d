import { useLayoutEffect, useRef } from "preact/hooks";
import type { Choice } from "#v1/table";
import { shortMoney } from "../../i18n/format";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import { AutoSellButton, ChoiceButton } from "../../table/choice";
import { confirmFirstSale } from "../../table/debt";
import type { Table } from "../../table/table";
import { UpcomingButton } from "../../table/upcoming";
import { Button } from "../../ui/button";
import type { Confirmation } from "../../ui/confirm";
import { focusPrompt } from "../../ui/focus";
import type { AtTable } from "../game";
import * as selection from "./selection";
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
        <ChoiceButton table={table} choice={claim} variant="primary">
          {t("highway.claim")}
        </ChoiceButton>
      )}
      {skip && (
        <ChoiceButton
          table={table}
          choice={skip}
          confirmation={kind === "salary" ? forfeit(table) : undefined}
        >
          {t(`highway.skip.${kind}`)}
        </ChoiceButton>
      )}
      {kind === "roll" && <UpcomingButton table={table} />}
    </>
  );
}

function forfeit(table: Table): Confirmation {
  return {
    question: t("highway.confirm.forfeit"),
    warning: t("highway.confirm.forfeit.warning", highway.viewOf(table)),
    action: t("highway.skip.salary"),
  };
}

/** Asks before a chip that would win the game for somebody else. */
function handover(table: Table, choice: Choice | undefined): Confirmation | undefined {
  const preview = highway.previewOf(choice);
  if (!preview.winner || preview.winner === table.seat) return undefined;
  return {
    question: t("highway.confirm.lose"),
    warning: table.say("highway.confirm.lose.warning", preview),
    action: t("highway.place"),
  };
}

function Answers({ table }: AtTable) {
  const offered = (kind: highway.MoveKind) => ({
    table,
    choice: highway.choicesOf(table, kind)[0],
  });
  switch (table.view.prompt?.kind) {
    case "roll":
      return <ChoiceButton {...offered("roll")} variant="primary" icon="dice" />;
    case "rest":
      return (
        <ChoiceButton {...offered("roll")} variant="primary">
          {t("highway.try_double")}
        </ChoiceButton>
      );
    case "buy":
      return <ChoiceButton {...offered("buy")} variant="primary" />;
    case "build":
      return (
        <>
          {highway.choicesOf(table, "build").map((choice) => (
            <ChoiceButton
              key={choice.cost}
              table={table}
              choice={choice}
              confirmation={handover(table, choice)}
              variant="primary"
            />
          ))}
        </>
      );
    case "gift":
      return <Gift table={table} />;
    case "debt":
      return (
        <>
          <Sale table={table} />
          <AutoSellButton {...offered("autoSell")} />
        </>
      );
    default:
      return null;
  }
}

function Gift({ table }: AtTable) {
  const { sites } = highway.dataOf(table.board);
  const list = useRef<HTMLSelectElement>(null);
  const gifts = selection.gifts(table);
  const picked = selection.giftSite(table) ?? "";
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
    selection.pickSite(table, site);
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
            <optgroup key={route.id} label={localName(route.name)}>
              {empty.map((site) => (
                <option key={site.id} value={site.id}>
                  {siteName(site)}
                </option>
              ))}
            </optgroup>
          ))}
      </select>
      {picked ? (
        <ChoiceButton
          table={table}
          choice={gifts.get(picked)}
          confirmation={handover(table, gifts.get(picked))}
          variant="primary"
        >
          {t("highway.place")}
        </ChoiceButton>
      ) : (
        // It is the first button, so Enter leads to the list and does not throw the chip away.
        <Button onPress={() => list.current?.focus()}>{t("highway.place")}</Button>
      )}
    </>
  );
}

function describeSale(table: Table, { square, sold }: selection.Sale): string {
  const deed = deedName(highway.dataOf(table.board), square);
  return t(`highway.confirm.sell${sold.length ? ".chips" : ""}`, { deed, count: sold.length });
}

function Sale({ table }: AtTable) {
  const sale = selection.saleOf(table);
  useLayoutEffect(() => {
    if (sale && document.activeElement?.matches(".square")) focusPrompt();
  }, [table.picked.value]);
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
        {[...selection.sales(table)].map(([square, { proceeds }]) => (
          <option key={square} value={square}>
            {deedName(highway.dataOf(table.board), square)} +{shortMoney(proceeds)}
          </option>
        ))}
      </select>
      <ChoiceButton
        table={table}
        choice={sale?.choice}
        confirmation={sale && confirmFirstSale(table, describeSale(table, sale), sale.choice)}
        variant="primary"
      >
        {t("highway.sell")}
      </ChoiceButton>
    </>
  );
}
