// What lies beside the map: a square's facts, and previews of building, a free chip and a sale.
import type { ComponentChildren } from "preact";
import type { HighwayPreview } from "#v1/highway";
import { money, shortMoney } from "../../i18n/format";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import { describeDebt } from "../../table/debt";
import { Button, classes } from "../../ui/button";
import { Token } from "../../ui/token";
import type { AtTable } from "../game";
import { Emblem } from "./art";
import * as selection from "./selection";
import { SiteIcon } from "./site";
import { deedName, facilityName, siteName, squareEffect } from "./texts";
import { Tolls } from "./tolls";
import * as highway from "./view";

/** More chips to keep than this do not fit beside a small map. */
const FEW_CHIPS = 2;

interface AtSquare extends AtTable {
  square: number;
}

interface CardProps extends AtSquare {
  class?: string;
  children: ComponentChildren;
}

function Card({ table, square, children, ...props }: CardProps) {
  const data = highway.dataOf(table.board);
  const owner = highway.viewOf(table).owners[square];
  const name = localName(data.squares[square]?.name);
  return (
    <section
      class={classes("deed", props.class, owner && `seat-${owner}`)}
      aria-label={name}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
      tabIndex={0}
    >
      <h2 aria-live="polite">
        <Emblem square={data.squares[square]} number={highway.routeOf(data, square)?.number} />
        <span class="full">{name}</span>
        <span class="brief">{deedName(data, square)}</span>
      </h2>
      {children}
    </section>
  );
}

export function SquareCard({ table, square }: AtSquare) {
  const data = highway.dataOf(table.board);
  const { owners, chipCounts, tolls, fund } = highway.viewOf(table);
  const deed = data.squares[square];
  if (!deed?.price) {
    return (
      <Card table={table} square={square}>
        <p>{squareEffect(data, square)}</p>
        <p class="small-print">{t("highway.fund", { fund })}</p>
      </Card>
    );
  }
  const owner = owners[square];
  const isAtIssue = square === highway.moverSquare(table);
  const [purchase] = isAtIssue ? highway.choicesOf(table, "buy") : [];
  const builds = isAtIssue ? highway.choicesOf(table, "build").map(highway.previewOf) : [];
  const row = owner ? chipCounts[square] : purchase && highway.previewOf(purchase).chipCount;
  return (
    <Card table={table} square={square}>
      {builds.length ? (
        <Builds table={table} previews={builds} />
      ) : (
        <p class="owner">
          {!!owner && <Token seat={owner} />}
          <span class="name">{owner ? table.seatName(owner) : t("highway.for_sale", deed)}</span>
        </p>
      )}
      <Victory table={table} preview={highway.previewOf(purchase)} />
      {!!owner && !!deed.route && (
        <p class="toll-now">{t("highway.toll_now", { toll: tolls[square], count: row })}</p>
      )}
      <Tolls deed={deed} row={row} coming={builds.map(({ chipCount }) => chipCount)} />
      {!builds.length && (
        <p class="small-print">{t(deed.route ? "highway.costs" : "highway.no_sites", deed)}</p>
      )}
      <Sites table={table} square={square} />
    </Card>
  );
}

/** One line for each chip that could be built, numbered as on the map. */
function Builds({ table, previews }: AtTable & { previews: HighwayPreview[] }) {
  return (
    <ol class="builds" aria-label={t("highway.builds")}>
      {previews.map((preview, index) => (
        <li key={preview.chipCount}>
          <i>{index + 1}</i>
          <span class="name">{localName(table.board.names[`site.${preview.sites.at(-1)}`])}</span>
          <span class="new-toll">
            {t("highway.toll")} <b>{shortMoney(preview.toll)}</b>
          </span>
          <Victory table={table} preview={preview} />
        </li>
      ))}
    </ol>
  );
}

function Victory({ table, preview }: AtTable & { preview: HighwayPreview }) {
  if (!preview.winner) return null;
  const isOwn = preview.winner === table.seat;
  return (
    <strong class={classes("tag", isOwn ? "you" : "alert")}>
      {t(isOwn ? "highway.wins" : "highway.loses", preview)}
    </strong>
  );
}

/** The route in words, in the order in which this deed builds. */
function Sites({ table, square }: AtSquare) {
  const data = highway.dataOf(table.board);
  const ids = [...(highway.routeOf(data, square)?.sites ?? [])];
  if (!ids.length) return null;
  if (ids[0] !== data.squares[square]?.origin) ids.reverse();
  return (
    <ol class="stops" aria-label={t("highway.sites")}>
      {ids.map((id) => {
        const index = data.sites.findIndex((site) => site.id === id);
        const [site, seat] = [data.sites[index], highway.viewOf(table).chips[index]];
        return (
          <li key={id}>
            <SiteIcon facility={site?.facility ?? 0} seat={seat} />
            {localName(site?.name)}
            <span class="sr-only">
              {t(`highway.facility.${facilityName(site?.facility ?? 0)}`)}{" "}
              {!!seat && table.seatName(seat)}
            </span>
          </li>
        );
      })}
    </ol>
  );
}

export function GiftCard({ table }: AtTable) {
  const data = highway.dataOf(table.board);
  const site = data.sites.find(({ id }) => id === selection.giftSite(table));
  const preview = highway.previewOf(selection.gifts(table).get(site?.id ?? ""));
  return (
    <section class="deed" aria-label={t("highway.gift")} aria-live="polite">
      <h2>{site ? siteName(site) : t("highway.gift")}</h2>
      <Victory table={table} preview={preview} />
      {preview.raised.map(({ square, toll }) => (
        <p key={square}>
          {deedName(data, square)}: {t("highway.toll")}{" "}
          {shortMoney(highway.viewOf(table).tolls[square] ?? 0)} → <b>{shortMoney(toll)}</b>
        </p>
      ))}
      {!preview.raised.length && <p>{t(site ? "highway.gift.no_toll" : "highway.gift.how")}</p>}
    </section>
  );
}

export function SaleCard({ table, sale }: AtTable & { sale: selection.Sale }) {
  const { square, choice, keepable, keep, sold } = sale;
  const { debt } = highway.viewOf(table);
  const keepsAll = keep.length === keepable.length;
  const toggleAll = () =>
    selection.keepSites(table, sale, keepsAll ? [] : keepable.map(({ site }) => site));
  return (
    <Card
      table={table}
      square={square}
      class={classes("sale", keepable.length > FEW_CHIPS && "many-chips")}
    >
      {debt && <p class="warning">{describeDebt(table, debt)}</p>}
      <p class="sale-terms" aria-live="polite">
        <b class="proceeds">+{money(choice.proceeds)}</b>{" "}
        {t("highway.sale", { ...highway.dataOf(table.board), count: sold.length })}
      </p>
      {keepable.length > 0 && (
        <fieldset class="keepable">
          <legend>{t("highway.keep")}</legend>
          {keepable.map(({ site, forgone }) => (
            <Button
              key={site}
              pressed={keep.includes(site)}
              onPress={() => selection.toggleKept(table, sale, site)}
            >
              {localName(table.board.names[`site.${site}`])}
              <small>{forgone ? `−${shortMoney(forgone)}` : t("highway.free")}</small>
            </Button>
          ))}
          {keepable.length > FEW_CHIPS && (
            <Button class="keep-all" variant="primary" onPress={toggleAll}>
              {t(keepsAll ? "highway.keep.none" : "highway.keep.all")}
            </Button>
          )}
        </fieldset>
      )}
    </Card>
  );
}
