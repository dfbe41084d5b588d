import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Result, Result_Margin, Result_Reason, type Result_Standing } from "#v1/table";
import type { AtTable } from "../games/game";
import { money } from "../i18n/format";
import { hasKey, t } from "../i18n/template";
import { playersAmong, ReportButton } from "../moderation/dialogs";
import { Button, classes } from "../ui/button";
import { Icon } from "../ui/icon";
import { Token } from "../ui/token";
import { bankruptcyReason } from "./bankruptcy";
import { WorthChart } from "./chart";
import { SeatTags, startingSeat } from "./occupants";
import { RatingChange } from "./rating-change";
import type { Table } from "./table";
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
  const hasWon = winners.includes(startingSeat(table));
  const humans = table.occupants.filter(({ kind }) => kind.case === "player");
  const isRated = !!table.view.setup?.plan?.rated && humans.length > 1;
  return (
    <main class="result">
      <header class={classes(hasWon && "won")}>
        <Icon name="crown" />
        <h2 ref={heading} tabIndex={-1}>
          {hasWon ? t("result.you_won") : table.say(headline, { winners })}
        </h2>
        <p>{explainWin(table, result)}</p>
      </header>
      <section class="paper">
        <ol class="standings">
          {result.standings.map((standing) => (
            <Standing key={standing.seat} table={table} standing={standing} isRated={isRated} />
          ))}
        </ol>
        {!isRated && <p class="unrated">{t("result.unrated")}</p>}
      </section>
      <section class="paper">
        <h2>{t("result.chart")}</h2>
        <WorthChart table={table} />
      </section>
      <ReportButton players={playersAmong(table.occupants)} roomId={table.shown.value.roomId} />
      <footer class="button-row">
        {children}
        <Button onPress={onClose}>{t("result.board")}</Button>
      </footer>
    </main>
  );
}

interface StandingProps extends AtTable {
  standing: Result_Standing;
  isRated: boolean;
}

function Standing({ table, standing, isRated }: StandingProps) {
  const { seat, rank, worth, margin } = standing;
  const isBankrupt = table.view.seats[seat - 1]?.bankrupt;
  const standings = table.view.result?.standings ?? [];
  const ahead = standings[standings.indexOf(standing) - 1]?.seat ?? 0;
  const isPlain =
    margin === Result_Margin.WORTH || isBankrupt !== table.view.seats[ahead - 1]?.bankrupt;
  const note = isPlain ? "" : inGamesWords(table, `margin.${marginName(standing)}`);
  return (
    <li class={classes(rank === 1 && "first")}>
      <b class="rank">{t(`rank.${rank}`)}</b>
      <Token seat={seat} />
      <span class="who">
        <span class="sr-only">P{seat}</span>
        <bdi class="name">{table.occupantName(seat)}</bdi>
        <SeatTags table={table} seat={seat} detailed />
      </span>
      {isBankrupt ? (
        <>
          <b class="out">{t("bankrupt")}</b>
          <p>{bankruptcyReason(table, seat)}</p>
        </>
      ) : (
        <dl class="sum">
          {partsOf(standing).map(([part, amount]) => (
            <div key={part}>
              <dt>{inGamesWords(table, `result.part.${part}`)}</dt>
              <dd>{money(amount)}</dd>
            </div>
          ))}
          <div>
            <dt>{t("worth")}</dt>
            <dd>{money(worth)}</dd>
          </div>
        </dl>
      )}
      {note && <p>{note}</p>}
      {isRated && <RatingChange table={table} seat={seat} />}
    </li>
  );
}

function partsOf({ worth, cash, land, buildings }: Result_Standing): [string, number][] {
  // A result from an earlier release does not tell land from buildings.
  const isItemized = cash + land + buildings === worth;
  return Object.entries(isItemized ? { cash, land, buildings } : { cash, property: worth - cash });
}

function explainWin(table: Table, { reason, standings: [first, second] }: Result): string {
  const lead = (first?.worth ?? 0) - (second?.worth ?? 0);
  const values = { winner: first?.seat, second: second?.seat, lead };
  return [`result.${Result_Reason[reason]?.toLowerCase()}`, `result.why.${marginName(second)}`]
    .map((key) => inGamesWords(table, key, values))
    .join(" ")
    .trim();
}

function marginName(standing: Result_Standing | undefined): string | undefined {
  return Result_Margin[standing?.margin ?? 0]?.toLowerCase();
}

/** The game's own entry for a key, or else the shared one; empty if there is neither. */
function inGamesWords(table: Table, key: string, values?: object): string {
  const found = [`${table.board.game}.${key}`, key].find(hasKey);
  return found ? table.say(found, values) : "";
}
