import { useState } from "preact/hooks";
import { t } from "#page/i18n/template";
import { Button } from "#page/ui/button";
import { Dialog } from "#page/ui/dialog";

interface Props {
  title: string;
  note: string;
  secret: string;
  onClose(): void;
}

/** A key or a secret, to be copied. */
export function SecretDialog({ title, note, secret, onClose }: Props) {
  const [copied, setCopied] = useState(false);
  // Without HTTPS there is no clipboard to write to, and the secret is copied from its box.
  const copy = () => navigator.clipboard.writeText(secret).then(() => setCopied(true));
  return (
    <Dialog title={title} onClose={onClose}>
      <p>{note}</p>
      <div class="row">
        <input
          readOnly
          value={secret}
          aria-label={title}
          onFocus={(event) => event.currentTarget.select()}
        />
        {isSecureContext && (
          <Button variant="primary" icon={copied ? "check" : "copy"} onPress={copy}>
            {t("share.copy")}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
