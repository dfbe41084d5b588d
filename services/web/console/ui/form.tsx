import { type ComponentChildren, createPortal } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { describeRefusal, t } from "#page/i18n/template";
import { Button, type ButtonProps, classes } from "#page/ui/button";
import { Dialog } from "#page/ui/dialog";
import type { Refusal } from "#v1/refusal";
import { refusalOf } from "../api";

/** A form's fields by name, trimmed. A checkbox that is off is missing. */
export type Values = Record<string, string | undefined>;

export function valuesOf(form: HTMLFormElement): Record<string, string> {
  return Object.fromEntries([...new FormData(form)].map(([name, v]) => [name, String(v).trim()]));
}

export function Field(props: { label: string; note?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children.
    <label class="field">
      {props.label}
      {props.children}
      {props.note && <small>{props.note}</small>}
    </label>
  );
}

/** `options` are values with their names. */
export function Select(props: { name: string; options: [string, string][]; initial?: string }) {
  const [value, setValue] = useState(props.initial ?? props.options[0]?.[0]);
  return (
    <select name={props.name} value={value} onChange={(e) => setValue(e.currentTarget.value)}>
      {props.options.map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

interface FormProps {
  /** The words of the button that submits it. */
  action: string;
  danger?: boolean;
  onSubmit(values: Values): Promise<unknown>;
  onCancel?(): void;
  children?: ComponentChildren;
}

/** A refusal is shown in the form, which keeps what was typed. */
export function Form({ action, danger, onSubmit, onCancel, children }: FormProps) {
  const [pending, setPending] = useState(false);
  const [refusal, setRefusal] = useState<Refusal>();
  const submit = async (form: HTMLFormElement) => {
    setPending(true);
    setRefusal(undefined);
    await onSubmit(valuesOf(form))
      .catch((error) => setRefusal(refusalOf(error)))
      .finally(() => setPending(false));
  };
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!pending) void submit(event.currentTarget);
      }}
    >
      {children}
      {refusal && (
        <p class="warning" role="alert">
          {describeRefusal(refusal)}
        </p>
      )}
      <div class="form-buttons">
        {onCancel && <Button onPress={onCancel}>{t("cancel")}</Button>}
        <button
          type="submit"
          class={classes("button", danger ? "danger" : "primary")}
          aria-busy={pending}
        >
          <span>{action}</span>
        </button>
      </div>
    </form>
  );
}

interface FormButtonProps
  extends Omit<FormProps, "onCancel">,
    Pick<ButtonProps, "icon" | "variant"> {
  /** The words of the button that opens it, if they are not `action`. */
  label?: string;
  title: string;
  /** What will happen. */
  effect: string;
}

/** A button that opens a form in a dialog, which closes once the form has been taken. */
export function FormButton({ label, icon, variant, ...dialog }: FormButtonProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button icon={icon} variant={variant} onPress={() => setOpen(true)}>
        {label ?? dialog.action}
      </Button>
      {open &&
        createPortal(<FormDialog {...dialog} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

function FormDialog({ title, effect, onClose, ...form }: FormButtonProps & { onClose(): void }) {
  const first = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    first.current
      ?.closest("dialog")
      ?.querySelector<HTMLElement>("input, textarea, select")
      ?.focus();
  }, []);
  return (
    <Dialog title={title} onClose={onClose}>
      <p ref={first}>{effect}</p>
      <Form
        {...form}
        onSubmit={(values) => form.onSubmit(values).then(onClose)}
        onCancel={onClose}
      />
    </Dialog>
  );
}
