import { useLayoutEffect, useState } from "preact/hooks";
import { chatOpen } from "../chat/chat";
import type { AtTable } from "../games/game";
import { t } from "../i18n/template";
import { Button, classes } from "../ui/button";
import type { IconName } from "../ui/icon";
import { Token } from "../ui/token";
import { HistoryTab } from "./history-tab";
import { SeatTags } from "./occupants";
import { upcomingOpen } from "./upcoming";
import "./sheet.css";

const TABS = { assets: "wallet", trades: "swap", history: "list" } satisfies Record<
  string,
  IconName
>;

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
              <SeatTags table={table} seat={seat} detailed />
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
