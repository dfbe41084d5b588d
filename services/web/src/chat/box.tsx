// The box in which a line is typed.
//
// Korean is typed a syllable at a time, and Enter pressed in mid-syllable comes while the input
// method still owns the text. Sending then would leave the last syllable behind in the box. So
// such an Enter is only noted, and the line goes when the syllable is done. The box is never
// written to by a redraw either, which would break the syllable up.
import { useSignalEffect } from "@preact/signals";
import { useRef } from "preact/hooks";
import { Button } from "../ui/button";
import { t } from "../words/template";
import { LONGEST_LINE, returned, say } from "./chat";

export function ChatBox() {
  const box = useRef<HTMLInputElement>(null);
  const sendWhenComposed = useRef(false);

  const send = () => {
    const input = box.current;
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
    // Some browsers put the syllable in the box only after this event.
    if (sendWhenComposed.current) setTimeout(send);
    sendWhenComposed.current = false;
  };
  useSignalEffect(() => {
    if (!returned.value || !box.current) return;
    box.current.value ||= returned.value;
    returned.value = "";
  });

  return (
    <div class="row">
      <input
        ref={box}
        maxLength={LONGEST_LINE}
        aria-label={t("chat.message")}
        placeholder={t("chat.message")}
        autocomplete="off"
        enterKeyHint="send"
        onKeyDown={onKeyDown}
        onCompositionEnd={onCompositionEnd}
      />
      <Button
        look="primary"
        icon="send"
        label={t("chat.send")}
        onPress={() => {
          send();
          box.current?.focus();
        }}
      />
    </div>
  );
}
