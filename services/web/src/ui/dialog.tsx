import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/template";
import { Button } from "./button";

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
    return () => {
      if (opener instanceof HTMLElement) setTimeout(() => opener.focus());
    };
  }, []);
  return (
    <dialog ref={dialog} class="paper" aria-labelledby={titleId} onClose={onClose} closedby="any">
      <header class="spread">
        <h2 id={titleId}>{title}</h2>
        <Button variant="quiet" icon="close" label={t("close")} onPress={onClose} />
      </header>
      {children}
    </dialog>
  );
}
