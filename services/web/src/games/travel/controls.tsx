import { useLayoutEffect } from "preact/hooks";
import { t } from "../../i18n/template";
import { AutoSellButton, ChoiceButton } from "../../table/choice";
import type { Table } from "../../table/table";
import { UpcomingButton } from "../../table/upcoming";
import { Button } from "../../ui/button";
import { focusPrompt } from "../../ui/focus";
import type { AtTable } from "../game";
import * as travel from "./view";

const LEVELS = [1, 2, 3];

export function question(table: Table): string {
  const kind = table.view.prompt?.kind;
  const square = kind === "buy" ? travel.standingOn(table) : target(table);
  if (kind === "roll") return t("turn.yours");
  if (kind === "debt") {
    const short = (travel.viewOf(table).debt?.amount ?? 0) - travel.cashOf(table, table.seat);
    return t("travel.ask.debt", { short });
  }
  if (square === undefined) return t(`travel.ask.${kind}`);
  return table.say(`travel.ask.${kind}_at`, { square });
}

/** The city in focus, if it is one that the prompt offers. */
function target(table: Table): number | undefined {
  return travel.targetsOf(table).find((square) => square === travel.focusOf(table));
}

export function Controls({ table }: AtTable) {
  const offered = (kind: travel.MoveKind) => ({ table, choice: travel.choicesOf(table, kind)[0] });
  const kind = table.view.prompt?.kind;
  const skip = <ChoiceButton {...offered("skip")}>{t(`travel.skip.${kind}`)}</ChoiceButton>;
  useLayoutEffect(() => {
    // A city picked on the board leads on to what can be done there.
    const isPicked = kind !== "debt" && target(table) !== undefined;
    if (isPicked && document.activeElement?.matches(".square")) focusPrompt();
  }, [table.picked.value]);
  switch (kind) {
    case "roll":
      return (
        <>
          <ChoiceButton {...offered("roll")} variant="primary" icon="dice" />
          <UpcomingButton table={table} />
        </>
      );
    case "buy":
      return (
        <>
          <ChoiceButton {...offered("buy")} variant="primary" />
          {skip}
        </>
      );
    case "island":
      return (
        <>
          <ChoiceButton {...offered("roll")} variant="primary">
            {t("travel.try_double")}
          </ChoiceButton>
          <ChoiceButton {...offered("pay")}>{t("travel.pay")}</ChoiceButton>
          {offered("usePass").choice && <ChoiceButton {...offered("usePass")} />}
        </>
      );
    case "debt":
      return <AutoSellButton {...offered("autoSell")} variant="primary" />;
    default:
      return (
        <>
          {kind === "build" ? <Builds table={table} /> : <Flight table={table} />}
          {skip}
        </>
      );
  }
}

function Builds({ table }: AtTable) {
  const square = target(table);
  if (square === undefined) return <PickCity table={table} />;
  const choices = travel.choicesOf(table, "build", square);
  return (
    <>
      {LEVELS.filter((level) => level > (travel.cityOf(table, square)?.level ?? 0)).map((level) => {
        const choice = choices.find(({ move }) => {
          const kind = travel.kindOf(move);
          return kind?.case === "build" && kind.value.level === level;
        });
        return (
          <ChoiceButton key={`${square} ${level}`} table={table} choice={choice} variant="primary">
            {t(`travel.build.${level}`)}
          </ChoiceButton>
        );
      })}
    </>
  );
}

function Flight({ table }: AtTable) {
  const square = target(table);
  if (square === undefined) return <PickCity table={table} />;
  return (
    <ChoiceButton
      table={table}
      choice={travel.choicesOf(table, "fly", square)[0]}
      variant="primary"
    >
      {t("travel.fly")}
    </ChoiceButton>
  );
}

/** Selects the first city, as an alternative to tapping one on the board. */
function PickCity({ table }: AtTable) {
  const pickFirst = () => {
    table.picked.value = travel.targetsOf(table)[0];
  };
  return (
    <Button variant="primary" onPress={pickFirst}>
      {t("travel.pick_city")}
    </Button>
  );
}
