// What a player is told of a warning, a mute, a rename or a ban.
import { useState } from "preact/hooks";
import { type Sanction, SanctionKind } from "#v1/conduct";
import { GatewayService } from "#v1/gateway";
import type { Refusal } from "#v1/refusal";
import { language } from "../i18n/language";
import { bidiIsolate, t } from "../i18n/template";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { Layout } from "../ui/layout";
import { OwnData } from "./own-data";

export function SanctionDialog({ sanction: { id, kind, reason, until } }: { sanction: Sanction }) {
  const [isRead, setRead] = useState(false);
  const close = () => {
    setRead(true);
    // If this fails, the next visit shows it again.
    session.call(GatewayService.method.acknowledgeSanction, { sanctionId: id }).catch(() => {});
  };
  if (isRead) return null;
  const key = `sanction.${SanctionKind[kind]?.toLowerCase()}`;
  return (
    <Dialog title={t(key)} onClose={close}>
      <p>{t(`${key}.lead`, { name: bidiIsolate(session.player.value?.nickname ?? "") })}</p>
      <Reason text={reason} />
      {kind !== SanctionKind.WARNING && <Term until={until} />}
      <Button variant="primary" onPress={close}>
        {t("sanction.read")}
      </Button>
    </Dialog>
  );
}

export function Banned({ ban }: { ban: Refusal }) {
  return (
    <Layout class="narrow banned">
      <section class="paper stack">
        <h1>{t("sanction.ban")}</h1>
        <p>{t("sanction.ban.lead")}</p>
        <Reason text={ban.arguments.reason} />
        <Term until={Number(ban.arguments.until)} />
      </section>
      <OwnData />
    </Layout>
  );
}

function Reason({ text }: { text?: string }) {
  return text ? (
    <blockquote class="quoted" dir="auto">
      {text}
    </blockquote>
  ) : null;
}

/** `until` is in seconds since 1970, or 0. */
function Term({ until }: { until: number }) {
  const style = { dateStyle: "medium", timeStyle: "short" } as const;
  const time = new Date(until * 1000).toLocaleString(language.value, style);
  return <p class="muted-text">{until ? t("sanction.until", { time }) : t("sanction.for_good")}</p>;
}
