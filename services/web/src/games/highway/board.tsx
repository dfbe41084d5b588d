import { useEffect } from "preact/hooks";
import { money } from "../../i18n/format";
import { localName } from "../../i18n/language";
import { t } from "../../i18n/template";
import { EventOverlay } from "../../table/event-overlay";
import type { Table } from "../../table/table";
import { showsUpcoming, Upcoming } from "../../table/upcoming";
import { Button, classes } from "../../ui/button";
import { OwnerFlag } from "../../ui/token";
import { Figure, FigureKey } from "../figure";
import { FittedText } from "../fitted-text";
import type { AtTable } from "../game";
import { ems, type Face, Ring } from "../ring";
import { Emblem } from "./art";
import { GiftCard, SaleCard, SquareCard } from "./cards";
import { isWide } from "./geometry";
import { Progress } from "./holdings";
import { type Mark, RoadMap } from "./map";
import { upcoming } from "./outlook";
import * as selection from "./selection";
import { Legend } from "./site";
import { kindName, labelOf } from "./texts";
import * as highway from "./view";

export function Board({ table }: AtTable) {
  const view = highway.viewOf(table);
  const data = highway.dataOf(table.board);
  const route = selection.focusedRoute(table);
  useEffect(() => selection.selectHint(table, table.hinted), [table.hinted]);
  return (
    <Ring
      table={table}
      class={classes("highway-board", route && isWide(data, route.sites) && "wide-route")}
      faces={data.squares.map((_, square) => faceOf(table, square))}
      standing={view.players.map(({ square }) => square)}
      focus={selection.focusOf(table)}
    >
      <PlayedMap table={table} />
      <FigureKey />
      <SidePanel table={table} />
      {showsUpcoming(table) && <Upcoming table={table} squares={upcoming(table)} />}
    </Ring>
  );
}

function faceOf(table: Table, square: number): Face {
  const data = highway.dataOf(table.board);
  const { owners, tolls, fund } = highway.viewOf(table);
  const { kind = 0, price = 0, name } = data.squares[square] ?? {};
  const [owner, toll] = [owners[square], tolls[square]];
  const isFund = kindName(kind) === "scholarship";
  const figure = isFund ? fund : toll || price;
  const figureKind = isFund ? "fund" : owner ? "toll" : "price";
  const label = labelOf(data, square);
  const state = owner
    ? table.say("highway.owned", { owner, toll })
    : figure > 0 && `${t(`board.${figureKind}`)} ${money(figure)}`;
  return {
    class: classes(`kind-${kindName(kind)}`, owner && `owned seat-${owner}`),
    label: [localName(name), state].filter(Boolean).join(", "),
    ems: Math.max(...label.replace("–", "– ").split(" ").map(ems)),
    content: (
      <>
        <span class="emblem">
          <Emblem square={data.squares[square]} number={highway.routeOf(data, square)?.number} />
          {!!owner && <OwnerFlag key={owner} seat={owner} />}
        </span>
        <FittedText class="place">{label}</FittedText>
        {figure > 0 && <Figure kind={figureKind} amount={figure} />}
      </>
    ),
  };
}

/** The map, marked with what the open choice would do. */
function PlayedMap({ table }: AtTable) {
  const data = highway.dataOf(table.board);
  const sale = selection.saleOf(table);
  const gift = selection.giftSite(table);
  const marks = new Map<string, Mark>();
  const built = highway.previewOf(highway.choicesOf(table, "build").at(-1)).sites;
  for (const [at, site] of built.entries()) marks.set(site, { kind: "gain", sign: `${at + 1}` });
  for (const site of sale?.sold ?? []) marks.set(site, { kind: "lose", sign: "×" });
  for (const site of sale?.keep ?? []) marks.set(site, { kind: "keep", sign: "✓" });
  if (gift) marks.set(gift, { kind: "gain", sign: "+" });
  const tap = (site: string) => {
    if (sale) selection.toggleKept(table, sale, site);
    else selection.pickSite(table, site);
  };
  return (
    <RoadMap
      data={data}
      view={highway.viewOf(table)}
      route={selection.focusedRoute(table)}
      marks={marks}
      tappable={sale?.keepable.map(({ site }) => site) ?? [...selection.gifts(table).keys()]}
      onTap={tap}
    />
  );
}

/** Beside the map: the dice and the progress to the goal, or the open card over them. */
function SidePanel({ table }: AtTable) {
  const focus = selection.focusOf(table);
  const sale = selection.saleOf(table);
  const close = () => {
    table.picked.value = undefined;
  };
  let card = highway.askedFor(table) === "gift" ? <GiftCard table={table} /> : null;
  const isGiftInView = selection
    .focusedRoute(table)
    ?.sites.includes(selection.giftSite(table) ?? "");
  if (focus !== undefined && !isGiftInView) card = <SquareCard table={table} square={focus} />;
  if (sale) card = <SaleCard table={table} sale={sale} />;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only handles its children's keys.
    <div class="side-panel" onKeyDown={(event) => event.key === "Escape" && close()}>
      <div class={classes("status-panel", card && "covered")}>
        <Progress table={table} />
        <EventOverlay table={table} />
        <Legend />
      </div>
      {card}
      {table.picked.value !== undefined && !sale && (
        <Button class="close-card" icon="close" label={t("close")} onPress={close} />
      )}
    </div>
  );
}
