import { t } from "../i18n/template";
import { session } from "../net/session";
import { redirect } from "../router";
import { Button } from "../ui/button";
import { Layout, LoadingScreen } from "../ui/layout";
import { transferLink } from "./transfer-link";

/** Shown in place of any screen that needs the token, once that has been revoked. */
export function SignedOut() {
  // Whether the guest has moved is about to be known.
  if (transferLink.value) return <LoadingScreen />;
  const startAfresh = async () => {
    session.switchGuest(await session.createGuest());
    redirect("/");
  };
  return (
    <Layout class="narrow">
      <section class="paper stack centred">
        <h1>{t("refusal.bad_token.revoked")}</h1>
        <p>{t("signed_out.lead")}</p>
        <Button variant="primary" onPress={startAfresh}>
          {t("signed_out.new_guest")}
        </Button>
      </section>
    </Layout>
  );
}
