// The ways out of a game, and out of the page when it is in an app.
import { exit, isEmbedded } from "../embedding/host";
import { t } from "../i18n/template";
import { Button } from "./button";

/** Shown only in an app. With `round` it is only an icon. */
export function BackToApp({ round }: { round?: boolean }) {
  if (!isEmbedded) return null;
  const ask = () => {
    exit.value = { reason: "button" };
  };
  return round ? (
    <Button variant="quiet" icon="close" label={t("back.app")} onPress={ask} />
  ) : (
    <Button onPress={ask}>{t("back.app")}</Button>
  );
}

/** For when a game is over: to the app if there is one, or else to the home screen. */
export function ExitButton() {
  return isEmbedded ? (
    <BackToApp />
  ) : (
    <a class="button" href="/">
      {t("back.home")}
    </a>
  );
}
