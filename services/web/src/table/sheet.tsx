import { useLayoutEffect, useState } from "preact/hooks";
import { Control } from "#v1/table";
import { chatOpen } from "../chat/chat";
import type { AtTable } from "../games/game";
import { describeEvent } from "../i18n/events";
import { minutes } from "../i18n/format";
import { t } from "../i18n/template";
import { Button, classes } from "../ui/button";
import type { IconName } from "../ui/icon";
import { BotTag } from "../ui/occupant";
import { Token } from "../ui/token";
import { upcomingOpen } from "./upcoming";
import "./sheet.css";

const TABS = { assets: "wallet", trades: "swap", history: "list" } satisfies Record<
  string,
  IconName
>;
const PAGE_SIZE = 80;

type Tab = keyof typeof TABS;

/** A bottom sheet on a phone, which leaves the prompt usable; a docked panel on a desktop. */
export function Sheet({ table }: AtTable) {
  const [openTab, setOpenTab] = useState<Tab>();
  const { trades } = table.game;
  const tabs = (Object.keys(TABS) as Tab[]).filter(
    (tab) => tab !== "trades" || (trades && table.seat),
  );
  const tab = openTab && tabs.includes(openTab) ? openTab : "assets";
  const close = () => setOpenTab(undefined);
  const toggle = (each: Tab) => {
    setOpenTab(openTab === each ? undefined : each);
    chatOpen.value = false;
  };
  // The board is needed again when the player picks a square, looks ahead or answers a prompt.
  const uncoverBoard = (isNeeded: boolean) => {
    if (!isNeeded || isDocked()) return;
    close();
    chatOpen.value = false;
  };
  const picked = table.picked.value;
  const answers = !!table.actions?.pending.value.some(({ prompt }) => prompt);
  useLayoutEffect(() => uncoverBoard(picked !== undefined), [picked]);
  useLayoutEffect(() => uncoverBoard(upcomingOpen.value), [upcomingOpen.value]);
  useLayoutEffect(() => uncoverBoard(answers), [answers]);
  useLayoutEffect(() => {
    if (chatOpen.value && !isDocked()) close();
  }, [chatOpen.value]);
  const Summary = trades?.isOpen(table) ? trades.Summary : undefined;
  return (
    <>
      <nav class="sheet-tabs" aria-label={t("sheet")}>
        {tabs.map((each) => (
          <Button
            key={each}
            variant="quiet"
            class={classes(each === tab && "current", each === "trades" && Summary && "has-offer")}
            icon={TABS[each]}
            expanded={openTab === each}
            onPress={() => toggle(each)}
          >
            <span class="tab-name">{t(`sheet.${each}`)}</span>
            {each === "trades" &&
              trades?.isOpen(table) &&
              (Summary ? <Summary table={table} /> : <span class="badge">1</span>)}
          </Button>
        ))}
      </nav>
      <section
        class={classes("sheet paper", openTab && "open")}
        aria-label={t(`sheet.${tab}`)}
        onKeyDown={(event) => event.key === "Escape" && close()}
      >
        <header class="spread">
          <h2>{t(`sheet.${tab}`)}</h2>
          <Button variant="quiet" icon="down" label={t("close")} onPress={close} />
        </header>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
        <div key={tab} class="tab-panel" tabIndex={0}>
          {tab === "assets" && <AssetsTab table={table} />}
          {tab === "trades" && trades && <trades.Tab table={table} />}
          {tab === "history" && <HistoryTab table={table} />}
        </div>
      </section>
    </>
  );
}

function isDocked(): boolean {
  return getComputedStyle(document.documentElement).getPropertyValue("--docked") === "1";
}

function AssetsTab({ table }: AtTable) {
  const ownFirst = [...table.seats].sort((a, b) => +(b === table.seat) - +(a === table.seat));
  return (
    <ul class="assets">
      {ownFirst.map((seat) => {
        const state = table.view.seats[seat - 1];
        return (
          <li key={seat}>
            <div class="row">
              <Token seat={seat} />
              <b class="name">{table.seatName(seat)}</b>
              {state?.control !== Control.HUMAN && <BotTag />}
              <span class="sums">
                <b>{state?.bankrupt ? t("bankrupt") : t("worth.is", state)}</b>
                <small>{t("cash.is", { cash: table.game.cash(table, seat) })}</small>
              </span>
            </div>
            <table.game.Holdings table={table} seat={seat} />
          </li>
        );
      })}
    </ul>
  );
}

function HistoryTab({ table }: AtTable) {
  const [wanted, setWanted] = useState(PAGE_SIZE);
  const updates = table.history.upTo(table.shown.value.number);
  const lines = updates.slice(-wanted).flatMap((update) =>
    [...(update.own?.events ?? []), ...update.events].map((event, index) => ({
      key: `${update.number}.${index}`,
      text: describeEvent(event, table),
      opensTurn: event.kind.case === "turnBegan",
      timeMs: update.table?.timeMs ?? 0,
    })),
  );
  const latestFirst = lines.filter(({ text }) => text).reverse();
  return (
    <div class="stack">
      <ol class="history-list">
        {latestFirst.map(({ key, text, opensTurn, timeMs }) => (
          <li key={key} class={classes(opensTurn && "turn")}>
            <time>{minutes(timeMs)}</time>
            {text}
          </li>
        ))}
      </ol>
      {updates.length > wanted && (
        <Button onPress={() => setWanted(wanted + PAGE_SIZE)}>{t("sheet.earlier")}</Button>
      )}
    </div>
  );
}
