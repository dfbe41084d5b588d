import { type ComponentChildren, createPortal } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/template";
import { Button, type ButtonProps } from "./button";
import { Dialog } from "./dialog";

export interface Confirmation {
  question: string;
  /** What would be lost. */
  warning: string;
  /** Shown under the warning. */
  details?: ComponentChildren;
  /** The words of the button that goes ahead. */
  action: string;
  /** The words of the one that does not, in place of "Cancel". */
  cancel?: string;
}

interface Props extends Confirmation {
  /** As a button's `onPress`. The dialog closes once it has settled. */
  onConfirm(): unknown;
  onClose(): void;
}

/** Asks before something that cannot be undone. */
export function ConfirmDialog(props: Props) {
  const { question, warning, details, action, cancel, onConfirm, onClose } = props;
  const confirm = async () => {
    try {
      await onConfirm();
    } finally {
      onClose();
    }
  };
  return (
    <Dialog title={question} onClose={onClose}>
      <p>{warning}</p>
      {details}
      <div class="button-row">
        <Button onPress={onClose}>{cancel ?? t("cancel")}</Button>
        <Button variant="danger" onPress={confirm}>
          {action}
        </Button>
      </div>
    </Dialog>
  );
}

/** A button that asks first, if it has a `confirmation`. The question goes when the button does. */
export function ConfirmButton(props: ButtonProps & { confirmation: Confirmation | undefined }) {
  const { confirmation, onPress, ...button } = props;
  const [asking, setAsking] = useState(false);
  const close = () => setAsking(false);
  if (asking && (!confirmation || button.disabled)) close();
  return (
    <>
      <Button {...button} onPress={confirmation ? () => setAsking(true) : onPress} />
      {asking &&
        confirmation &&
        createPortal(
          <ConfirmDialog {...confirmation} onConfirm={onPress} onClose={close} />,
          document.body,
        )}
    </>
  );
}
