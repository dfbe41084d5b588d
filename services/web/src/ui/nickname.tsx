import { useState } from "preact/hooks";
import { session } from "../net/session";
import { t } from "../words/template";
import { attempt } from "./toast";

const LONGEST = 20;

/** The guest's name, saved when the box is left. */
export function Nickname({ onRenamed }: { onRenamed?(): Promise<unknown> }) {
  const [draft, setDraft] = useState<string>();
  const saved = session.player.value?.nickname ?? "";
  const save = async (typed: string) => {
    if (typed.trim() && typed !== saved) await attempt(session.rename(typed).then(onRenamed));
    setDraft(undefined);
  };
  return (
    <label class="field">
      {t("nickname")}
      <input
        value={draft ?? saved}
        maxLength={LONGEST}
        autocomplete="nickname"
        enterKeyHint="done"
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={(event) => save(event.currentTarget.value)}
      />
    </label>
  );
}
