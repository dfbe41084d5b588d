import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon, type IconName } from "./icon";
import { toastOnRefusal } from "./toast";

export interface ButtonProps {
  /** While a promise that it returns is unsettled the button shows as pending. */
  onPress(): unknown;
  variant?: "primary" | "danger" | "quiet";
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  pending?: boolean;
  disabled?: boolean;
  expanded?: boolean;
  pressed?: boolean;
  /** Every tap counts, as on a stepper. Otherwise a double tap is one press: see tap-guard.ts. */
  repeatable?: boolean;
  class?: string;
  children?: ComponentChildren;
}

export function Button(props: ButtonProps) {
  const [waiting, setWaiting] = useState(false);
  const pending = waiting || props.pending;
  const press = async () => {
    const outcome = pending ? undefined : props.onPress();
    if (!(outcome instanceof Promise)) return;
    setWaiting(true);
    await toastOnRefusal(outcome).finally(() => setWaiting(false));
  };
  return (
    <button
      type="button"
      class={classes("button", props.variant, props.label && "round", props.class)}
      aria-label={props.label}
      title={props.label}
      aria-busy={pending}
      aria-expanded={props.expanded}
      aria-pressed={props.pressed}
      data-repeatable={props.repeatable || undefined}
      disabled={props.disabled}
      onClick={press}
    >
      {props.icon && <Icon name={props.icon} />}
      {props.children}
    </button>
  );
}

export function classes(...names: unknown[]): string {
  return names.filter(Boolean).join(" ");
}
