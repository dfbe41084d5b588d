// The one-time link that moves a guest. Its secret is in the fragment, which no server is sent.
import { useEffect, useState } from "preact/hooks";
import { GatewayService } from "#v1/gateway";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { newId } from "../net/ids";
import { session } from "../net/session";
import { Refused } from "../net/socket";
import { redirect } from "../router";
import { Button } from "../ui/button";
import { DeadEnd, Frame } from "../ui/frame";
import { useTicking } from "../ui/hooks";
import { QrCode, ShareLink } from "../ui/share";
import { toast } from "../ui/toast";
import { minutes } from "../words/figures";
import { explain, isolated, t } from "../words/template";
import { forgetOffer, hasMoved, makeOffer, offer } from "./handover";
import "./record.css";

export function Transfer() {
  const secret = useFragment();
  if (secret && secret !== offer.value?.secret) return <Arrival key={secret} secret={secret} />;
  return hasMoved.value ? <Moved /> : <Departure />;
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
  // It is said once: the next visit is the new guest's own.
  useEffect(
    () => () => {
      hasMoved.value = false;
    },
    [],
  );
  return <DeadEnd text={t("transfer.moved")} />;
}

function Departure() {
  useTicking();
  const leftMs = (offer.value?.expiresAt ?? 0) - Date.now();
  const link = session.link(`/transfer#${offer.value?.secret}`);
  return (
    <Frame class="narrow">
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
            <Button look="primary" onPress={makeOffer}>
              {t("transfer.make")}
            </Button>
          </>
        )}
      </section>
    </Frame>
  );
}

/** It takes a tap, since some messengers run a page's script for their preview. */
function Arrival({ secret }: { secret: string }) {
  const [refusal, setRefusal] = useState<Refusal>();
  const [requestId] = useState(newId);
  const redeem = async () => {
    try {
      const guest = await session.ask(GatewayService.method.redeemTransfer, { secret, requestId });
      // A link that this browser made earlier is of the guest that it now gives up.
      forgetOffer();
      session.adopt(guest);
      redirect("/");
      toast(t("transfer.arrived", { name: isolated(guest.player?.nickname ?? "") }));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      setRefusal(error.refusal);
    }
  };
  if (refusal?.code === RefusalCode.BAD_TRANSFER) return <DeadEnd text={explain(refusal)} />;
  const isSeated = session.place.value?.kind.case === "room";
  return (
    <Frame class="narrow">
      <section class="paper stack transfer">
        <h1>{t("transfer.arrive")}</h1>
        <p>{t("transfer.arrive.lead")}</p>
        <p class="faint">{t("transfer.replaces")}</p>
        {isSeated && <p class="warning">{t("transfer.seated")}</p>}
        <div role="alert">{refusal && <p class="warning">{explain(refusal)}</p>}</div>
        <Button look="primary" onPress={redeem}>
          {t("transfer.redeem")}
        </Button>
      </section>
    </Frame>
  );
}
