// Installing the page to a home screen. static/manifest.webmanifest says how it then looks.
import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";

/** Chromium's offer to install, which can be used once. */
const offer = signal<(Event & { prompt?(): Promise<unknown> }) | undefined>(undefined);
addEventListener("beforeinstallprompt", (event) => {
  // Or the browser's own banner could cover a game.
  event.preventDefault();
  offer.value = event;
});
addEventListener("appinstalled", () => {
  offer.value = undefined;
});

/** Shown only where the browser can install the page. */
export function InstallButton() {
  const [explaining, setExplaining] = useState(false);
  // Only iOS has `standalone` on a touch screen, and it installs through its share sheet alone.
  const isIos = "standalone" in navigator && !navigator.standalone && navigator.maxTouchPoints > 0;
  if (!offer.value && !isIos) return null;
  const install = () => {
    if (offer.value) void offer.value.prompt?.();
    else setExplaining(true);
    offer.value = undefined;
  };
  return (
    <>
      <Button variant="quiet" icon="download" onPress={install}>
        {t("install")}
      </Button>
      {explaining && (
        <Dialog title={t("install")} onClose={() => setExplaining(false)}>
          <p>{t("install.ios")}</p>
        </Dialog>
      )}
    </>
  );
}
