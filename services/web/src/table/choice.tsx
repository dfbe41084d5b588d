import type { ComponentChildren } from "preact";
import type { Choice } from "#v1/table";
import type { AtTable } from "../games/game";
import { describeMove } from "../i18n/events";
import { money } from "../i18n/format";
import { t } from "../i18n/template";
import { type ButtonProps, classes } from "../ui/button";
import { type Confirmation, ConfirmButton } from "../ui/confirm";
import { isSameMove } from "./table";

interface Props extends AtTable, Pick<ButtonProps, "variant" | "icon"> {
  /** Without one the button is disabled. */
  choice: Choice | undefined;
  /** Asks first. */
  confirmation?: Confirmation;
  /** In place of the move's own label. */
  children?: ComponentChildren;
}

/** Makes a choice. It shows what that costs or brings, whether it is pending, and the hint. */
export function ChoiceButton({ table, choice, confirmation, children, ...buttonProps }: Props) {
  const amount = choice?.proceeds || choice?.cost;
  return (
    <ConfirmButton
      {...buttonProps}
      confirmation={confirmation}
      class={classes("choice", isSameMove(table.hinted, choice?.move) && "hinted")}
      disabled={!choice}
      pending={table.isPending(choice?.move)}
      onPress={() => choice && table.choose(choice)}
    >
      <span>
        {children ?? (choice?.move && describeMove(choice.move, table))}{" "}
        {!!amount && (
          <small>
            {t(choice?.proceeds ? "choice.proceeds" : "choice.cost")} <b>{money(amount)}</b>
          </small>
        )}
      </span>
    </ConfirmButton>
  );
}

/** Sells whatever a debt needs, unseen, so it asks first. */
export function AutoSellButton(props: Pick<Props, "table" | "choice" | "variant">) {
  const confirmation = {
    question: t("confirm.auto_sell"),
    warning: t("confirm.auto_sell.warning"),
    action: t("confirm.sell"),
  };
  return <ChoiceButton {...props} confirmation={confirmation} />;
}
