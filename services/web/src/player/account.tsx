// The player's nickname, devices and block list.
import { bidiIsolate, t } from "../i18n/template";
import { Listing } from "../matchmaking/public-listing";
import { OwnData } from "../moderation/own-data";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { ConfirmButton } from "../ui/confirm";
import { useFetched } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Layout, LoadingScreen } from "../ui/layout";
import { Nickname } from "../ui/nickname";
import { toast } from "../ui/toast";
import { blockedPlayers, fetchBlocked, unblock } from "./blocks";
import { clearTransferLink } from "./transfer-link";
import "./account.css";

export function Account() {
  const { value, refusal } = useFetched(fetchBlocked);
  if (!value) return <LoadingScreen refusal={refusal} />;
  return (
    <Layout class="narrow account">
      <h1>{t("account.title")}</h1>
      <section class="paper stack">
        <Nickname />
        {!session.isAccount && (
          <>
            <a class="button" href="/transfer">
              <Icon name="swap" />
              {t("transfer.title")}
            </a>
            <SignOutButton />
          </>
        )}
      </section>
      <Listing title={t("block.list")} none={t("block.none")}>
        {blockedPlayers().map(({ id, nickname }) => {
          const name = nickname || t("block.unknown");
          const lift = async () => {
            await unblock(id);
            toast(t("block.lifted", { name: bidiIsolate(name) }));
          };
          return (
            <li key={id}>
              <bdi class="name">{name}</bdi>
              <Button onPress={lift}>{t("block.lift")}</Button>
            </li>
          );
        })}
      </Listing>
      <OwnData />
    </Layout>
  );
}

function SignOutButton() {
  const confirmation = {
    question: t("sign_out.question"),
    warning: t("sign_out.warning"),
    action: t("sign_out.action"),
  };
  const signOut = async () => {
    await session.signOutElsewhere();
    clearTransferLink();
    toast(t("sign_out.done"));
  };
  return (
    <ConfirmButton icon="exit" confirmation={confirmation} onPress={signOut}>
      {t("sign_out")}
    </ConfirmButton>
  );
}
