// The chat input.
//
// Korean is typed through an input method (IME), and Enter pressed in mid-syllable arrives while
// the IME is still composing. Sending then would leave the last syllable in the input, so the line
// is sent when composition ends. The input is uncontrolled, because a render that set its value
// would split the syllable.
import { useSignalEffect } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { MAX_LINE_LENGTH, refusedText, say } from "./chat";

/** What was typed and not sent when the panel last closed. */
let unsent = "";

export function ChatInput() {
  const inputRef = useRef<HTMLInputElement>(null);
  const sendWhenComposed = useRef(false);

  const send = () => {
    const input = inputRef.current;
    const text = input?.value.trim();
    if (input && text && say({ case: "text", value: text })) input.value = "";
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const isEnter = event.key === "Enter" || /^(Numpad)?Enter$/.test(event.code);
    sendWhenComposed.current = isEnter && event.isComposing;
    if (!isEnter || event.isComposing) return;
    event.preventDefault();
    send();
  };
  const onCompositionEnd = () => {
    // Some browsers insert the syllable only after this event.
    if (sendWhenComposed.current) setTimeout(send);
    sendWhenComposed.current = false;
  };
  useLayoutEffect(() => {
    const input = inputRef.current;
    if (!input) return;
    input.value = unsent;
    return () => {
      unsent = input.value;
    };
  }, []);
  useSignalEffect(() => {
    if (!refusedText.value || !inputRef.current) return;
    inputRef.current.value ||= refusedText.value;
    refusedText.value = "";
  });

  return (
    <div class="row">
      <input
        ref={inputRef}
        maxLength={MAX_LINE_LENGTH}
        aria-label={t("chat.message")}
        placeholder={t("chat.message")}
        autocomplete="off"
        enterKeyHint="send"
        onKeyDown={onKeyDown}
        onCompositionEnd={onCompositionEnd}
      />
      <Button
        variant="primary"
        icon="send"
        label={t("chat.send")}
        onPress={() => {
          send();
          inputRef.current?.focus();
        }}
      />
    </div>
  );
}
