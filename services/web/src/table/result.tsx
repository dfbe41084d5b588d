import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Control, type Result, Result_Margin, Result_Reason } from "#v1/table";
import type { AtTable } from "../games/game";
import { money } from "../i18n/format";
import { t } from "../i18n/template";
import { Button, classes } from "../ui/button";
import { Icon } from "../ui/icon";
import { BotTag, occupantName } from "../ui/occupant";
import { Token } from "../ui/token";
import { WorthChart } from "./chart";
import "./result.css";

interface Props extends AtTable {
  result: Result;
  onClose(): void;
  children: ComponentChildren;
}

export function ResultView({ table, result, onClose, children }: Props) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  const winners = result.standings.filter(({ rank }) => rank === 1).map(({ seat }) => seat);
  const headline = winners.length > 1 ? "result.winners" : "result.winner";
  return (
    <main class="result">
      <header class={classes(winners.includes(table.seat) && "won")}>
        <Icon name="crown" />
        <h2 ref={heading} tabIndex={-1}>
          {winners.includes(table.seat) ? t("result.you_won") : table.say(headline, { winners })}
        </h2>
        <p>{t(`result.${Result_Reason[result.reason]?.toLowerCase()}`)}</p>
      </header>
      <ol class="paper standings">
        {result.standings.map(({ seat, rank, worth, cash, holdings, margin }, index) => {
          const state = table.view.seats[seat - 1];
          const ahead = table.view.seats[(result.standings[index - 1]?.seat ?? 0) - 1];
          const isPlain = margin === Result_Margin.WORTH || state?.bankrupt !== ahead?.bankrupt;
          return (
            <li key={seat} class={classes(rank === 1 && "first")}>
              <b class="rank">{t(`rank.${rank}`)}</b>
              <Token seat={seat} />
              <span class="row">
                <span class="sr-only">P{seat}</span>
                <bdi class="name">{occupantName(table.occupants[seat - 1])}</bdi>
                {seat === table.seat && <span class="tag you">{t("you")}</span>}
                {state?.control === Control.BOT && <BotTag />}
              </span>
              <b>{state?.bankrupt ? t("bankrupt") : money(worth)}</b>
              <small class="muted-text">
                {!state?.bankrupt && t("result.holdings", { cash, holdings })}
                {!isPlain && <em>{t(`margin.${Result_Margin[margin]?.toLowerCase()}`)}</em>}
              </small>
            </li>
          );
        })}
      </ol>
      <section class="paper">
        <h2>{t("result.chart")}</h2>
        <WorthChart table={table} />
      </section>
      <footer class="button-row">
        {children}
        <Button onPress={onClose}>{t("result.board")}</Button>
      </footer>
    </main>
  );
}
