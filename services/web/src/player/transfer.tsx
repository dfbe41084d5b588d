// The one-time link that moves a guest. Its secret is in the fragment, which no server is sent.

import { Refused } from "@roundtrip/client";
import { useEffect, useState } from "preact/hooks";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { minutes } from "../i18n/format";
import { bidiIsolate, describeRefusal, t } from "../i18n/template";
import { session } from "../net/session";
import { redirect } from "../router";
import { Button } from "../ui/button";
import { useTicking } from "../ui/hooks";
import { Layout, MessageScreen } from "../ui/layout";
import { QrCode, ShareLink } from "../ui/share";
import { toast } from "../ui/toast";
import { redeemTransfer } from "./redeem-transfer";
import { clearTransferLink, createTransferLink, hasMoved, transferLink } from "./transfer-link";
import "./player.css";

export function Transfer() {
  const secret = useFragment();
  if (secret && secret !== transferLink.value?.secret)
    return <RedeemLink key={secret} secret={secret} />;
  return hasMoved.value ? <Moved /> : <CreateLink />;
}

function useFragment(): string {
  const [, setAddress] = useState(location.href);
  useEffect(() => {
    const changed = () => setAddress(location.href);
    addEventListener("hashchange", changed);
    return () => removeEventListener("hashchange", changed);
  }, []);
  return location.hash.slice(1);
}

function Moved() {
  // Shown once: the next visit belongs to the new guest.
  useEffect(
    () => () => {
      hasMoved.value = false;
    },
    [],
  );
  return <MessageScreen text={t("transfer.moved")} />;
}

function CreateLink() {
  useTicking();
  const leftMs = (transferLink.value?.expiresAt ?? 0) - Date.now();
  const link = session.link(`/transfer#${transferLink.value?.secret}`);
  return (
    <Layout class="narrow">
      <section class="paper stack transfer">
        <h1>{t("transfer.title")}</h1>
        {leftMs > 0 ? (
          <>
            <QrCode link={link} />
            <ShareLink link={link} label={t("transfer.link")} />
            <p>{t("transfer.valid", { left: minutes(leftMs) })}</p>
            <p class="warning">{t("transfer.private")}</p>
          </>
        ) : (
          <>
            <p>{t("transfer.lead")}</p>
            <Button variant="primary" onPress={createTransferLink}>
              {t("transfer.make")}
            </Button>
          </>
        )}
      </section>
    </Layout>
  );
}

/** Redeeming needs a tap, since some messengers run a page's script for their preview. */
function RedeemLink({ secret }: { secret: string }) {
  const [refusal, setRefusal] = useState<Refusal>();
  const redeem = async () => {
    try {
      const guest = await redeemTransfer(secret);
      // Any link that this browser created belongs to the guest that is being replaced.
      clearTransferLink();
      session.switchGuest(guest);
      redirect("/");
      toast(t("transfer.arrived", { name: bidiIsolate(guest.player?.nickname ?? "") }));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      setRefusal(error.refusal);
    }
  };
  if (refusal?.code === RefusalCode.BAD_TRANSFER)
    return <MessageScreen text={describeRefusal(refusal)} />;
  const isSeated = session.place.value?.kind.case === "room";
  return (
    <Layout class="narrow">
      <section class="paper stack transfer">
        <h1>{t("transfer.arrive")}</h1>
        <p>{t("transfer.arrive.lead")}</p>
        <p class="muted-text">{t("transfer.replaces")}</p>
        {isSeated && <p class="warning">{t("transfer.seated")}</p>}
        <div role="alert">{refusal && <p class="warning">{describeRefusal(refusal)}</p>}</div>
        <Button variant="primary" onPress={redeem}>
          {t("transfer.redeem")}
        </Button>
      </section>
    </Layout>
  );
}
