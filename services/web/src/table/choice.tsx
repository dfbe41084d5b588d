import type { ComponentChildren } from "preact";
import type { Choice } from "#v1/table";
import type { AtTable } from "../games/game";
import { Button, type ButtonProps, classes } from "../ui/button";
import { tellMove } from "../words/events";
import { money } from "../words/figures";
import { isSame } from "./table";

interface Props extends AtTable, Pick<ButtonProps, "look" | "icon"> {
  /** Without one the button is disabled. */
  choice: Choice | undefined;
  /** In place of the move's own label. */
  children?: ComponentChildren;
}

/** Makes a choice. It shows what that costs or brings, whether it is pending, and the hint. */
export function ChoiceButton({ table, choice, children, ...looks }: Props) {
  const amount = choice?.proceeds
    ? `+${money(choice.proceeds)}`
    : choice?.cost && money(choice.cost);
  return (
    <Button
      {...looks}
      class={classes("choice", isSame(table.hinted, choice?.move) && "hinted")}
      disabled={!choice}
      pending={table.isPending(choice?.move)}
      onPress={() => choice && table.choose(choice)}
    >
      <span>
        {children ?? (choice?.move && tellMove(choice.move, table))}{" "}
        {!!amount && <small>{amount}</small>}
      </span>
    </Button>
  );
}
