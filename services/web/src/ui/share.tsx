import { useMemo, useRef } from "preact/hooks";
import { encode } from "uqr";
import { t } from "../i18n/template";
import { Button } from "./button";
import { toast } from "./toast";

/** A link to pass on. Plain http has neither the clipboard nor sharing, so neither is relied on. */
export function ShareLink({ link, label }: { link: string; label: string }) {
  const input = useRef<HTMLInputElement>(null);
  const copy = () => {
    input.current?.select();
    toast(t(document.execCommand("copy") ? "share.copied" : "share.selected"));
  };
  // Closing the device's share sheet rejects, and is no fault.
  const share = () => navigator.share({ url: link }).catch(() => {});
  return (
    <div class="row">
      <input
        ref={input}
        readOnly
        value={link}
        aria-label={label}
        onFocus={() => input.current?.select()}
      />
      <Button icon="copy" onPress={copy}>
        {t("share.copy")}
      </Button>
      {"share" in navigator && <Button icon="share" label={t("share.send")} onPress={share} />}
    </div>
  );
}

export function QrCode({ link }: { link: string }) {
  const { size, data } = useMemo(() => encode(link, { border: 3 }), [link]);
  const dots = data.flatMap((row, y) => row.map((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : "")));
  return (
    <svg class="qr" viewBox={`0 0 ${size} ${size}`} role="img" aria-label={t("share.qr")}>
      <path d={dots.join("")} />
    </svg>
  );
}
