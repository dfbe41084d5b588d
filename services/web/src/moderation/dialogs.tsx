// Opens the dialogs for a report and for a sanction, whose code is fetched when one is needed.
import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { ChatLine } from "#v1/gateway";
import type { Occupant, Player } from "#v1/table";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { load, save } from "../storage";
import { Button } from "../ui/button";
import { lazyScreen } from "../ui/lazy";
import { toast } from "../ui/toast";
import { standing } from "./standing";

export interface ReportSubject {
  /** Those who can be reported here. */
  players: Player[];
  roomId?: string;
  line?: ChatLine;
}

const subject = signal<ReportSubject | undefined>(undefined);

const ReportDialog = lazyScreen(async () => (await import("../later-screens")).ReportDialog, null);
const SanctionDialog = lazyScreen(
  async () => (await import("../later-screens")).SanctionDialog,
  null,
);

export function ModerationDialogs() {
  useEffect(() => {
    if (!load("deleted", false)) return;
    save("deleted", false);
    toast(t("data.deleted"));
  }, []);
  const unread = standing.value?.sanctions.find(({ acknowledged }) => !acknowledged);
  const close = () => {
    subject.value = undefined;
  };
  if (unread) return <SanctionDialog key={unread.id} sanction={unread} />;
  return subject.value ? <ReportDialog {...subject.value} onClose={close} /> : null;
}

/** Shows nothing if there is nobody else. For a line it is only an icon. */
export function ReportButton({ onOpen, ...about }: ReportSubject & { onOpen?(): void }) {
  const players = about.players.filter(({ id }) => id !== session.player.value?.id);
  if (!players.length) return null;
  const open = () => {
    onOpen?.();
    subject.value = { ...about, players };
  };
  return about.line ? (
    <Button variant="quiet" icon="flag" label={t("report.line")} onPress={open} />
  ) : (
    <Button icon="flag" onPress={open}>
      {t("report")}
    </Button>
  );
}

export function playersAmong(occupants: (Occupant | undefined)[]): Player[] {
  return occupants.flatMap((each) => (each?.kind.case === "player" ? [each.kind.value] : []));
}
