import { useState } from "preact/hooks";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { toastOnRefusal } from "./toast";

const MAX_LENGTH = 20;

/** The player's name, saved when the input loses focus. An account's is its app's to change. */
export function Nickname() {
  const [draft, setDraft] = useState<string>();
  const saved = session.player.value?.nickname ?? "";
  const save = async (typed: string) => {
    if (typed.trim() && typed !== saved) await toastOnRefusal(session.rename(typed));
    setDraft(undefined);
  };
  return (
    <label class="field">
      {t("nickname")}
      <input
        value={draft ?? saved}
        disabled={session.isAccount}
        maxLength={MAX_LENGTH}
        autocomplete="nickname"
        enterKeyHint="done"
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={(event) => save(event.currentTarget.value)}
      />
    </label>
  );
}
