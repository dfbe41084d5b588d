import type { ComponentChildren } from "preact";
import type { Choice } from "#v1/table";
import type { AtTable } from "../games/game";
import { describeMove } from "../i18n/events";
import { money } from "../i18n/format";
import { Button, type ButtonProps, classes } from "../ui/button";
import { isSameMove } from "./table";

interface Props extends AtTable, Pick<ButtonProps, "variant" | "icon"> {
  /** Without one the button is disabled. */
  choice: Choice | undefined;
  /** In place of the move's own label. */
  children?: ComponentChildren;
}

/** Makes a choice. It shows what that costs or brings, whether it is pending, and the hint. */
export function ChoiceButton({ table, choice, children, ...buttonProps }: Props) {
  const amount = choice?.proceeds
    ? `+${money(choice.proceeds)}`
    : choice?.cost && money(choice.cost);
  return (
    <Button
      {...buttonProps}
      class={classes("choice", isSameMove(table.hinted, choice?.move) && "hinted")}
      disabled={!choice}
      pending={table.isPending(choice?.move)}
      onPress={() => choice && table.choose(choice)}
    >
      <span>
        {children ?? (choice?.move && describeMove(choice.move, table))}{" "}
        {!!amount && <small>{amount}</small>}
      </span>
    </Button>
  );
}
