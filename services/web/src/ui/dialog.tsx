import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/template";
import { Button } from "./button";
import { DOUBLE_TAP_MS, settle } from "./tap-guard";

interface Props {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal window, open for as long as it is drawn. */
export function Dialog({ title, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // A modal window lies above the cover of the tap that opened it.
    if (dialog.current) settle(dialog.current, DOUBLE_TAP_MS);
    return () => {
      if (opener instanceof HTMLElement) setTimeout(() => opener.focus());
    };
  }, []);
  const closeOnBackdrop = ({ target, clientX: x, clientY: y }: MouseEvent) => {
    const box = dialog.current;
    if (!box || target !== box || box.hasAttribute("data-settling")) return;
    const { left, right, top, bottom } = box.getBoundingClientRect();
    if (x < left || x > right || y < top || y > bottom) onClose();
  };
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes it too.
    <dialog
      ref={dialog}
      class="paper"
      aria-labelledby={titleId}
      onClose={onClose}
      onClick={closeOnBackdrop}
    >
      <header class="spread">
        <h2 id={titleId}>{title}</h2>
        <Button variant="quiet" icon="close" label={t("close")} onPress={onClose} />
      </header>
      {children}
    </dialog>
  );
}
