import { Refused } from "@roundtrip/client";
import { useState } from "preact/hooks";
import { ReportReason } from "#v1/conduct";
import { GatewayService } from "#v1/gateway";
import type { Refusal } from "#v1/refusal";
import { textOf } from "../chat/chat";
import { bidiIsolate, describeRefusal, t } from "../i18n/template";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { toast } from "../ui/toast";
import type { ReportSubject } from "./dialogs";

const MAX_COMMENT_LENGTH = 300;
const { CHAT, NAME, CHEATING, OTHER } = ReportReason;

export function ReportDialog(props: ReportSubject & { onClose(): void }) {
  const { players, roomId, line, onClose } = props;
  const reasons = roomId ? [CHAT, NAME, CHEATING, OTHER] : [NAME, CHEATING, OTHER];
  const [playerId, setPlayerId] = useState(players[0]?.id);
  const [reason, setReason] = useState(reasons[0]);
  const [comment, setComment] = useState("");
  const [refusal, setRefusal] = useState<Refusal>();
  const send = async () => {
    try {
      const request = { playerId, reason, roomId, lineId: line?.say?.id, comment };
      await session.call(GatewayService.method.reportPlayer, request);
      onClose();
      toast(t("report.sent"));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      setRefusal(error.refusal);
    }
  };
  const name = bidiIsolate(players[0]?.nickname ?? "");
  return (
    <Dialog
      title={players.length > 1 ? t("report") : t("report.title", { name })}
      onClose={onClose}
    >
      {players.length > 1 && (
        <label class="field">
          {t("report.who")}
          <select value={playerId} onChange={(event) => setPlayerId(event.currentTarget.value)}>
            {players.map(({ id, nickname }) => (
              <option key={id} value={id}>
                {nickname}
              </option>
            ))}
          </select>
        </label>
      )}
      {line ? (
        <blockquote class="quoted" dir="auto">
          {textOf(line.say)}
        </blockquote>
      ) : (
        <label class="field">
          {t("report.reason")}
          <select value={reason} onChange={(event) => setReason(Number(event.currentTarget.value))}>
            {reasons.map((each) => (
              <option key={each} value={each}>
                {t(`report.reason.${ReportReason[each].toLowerCase()}`)}
              </option>
            ))}
          </select>
        </label>
      )}
      <label class="field">
        {t("report.comment")}
        <input
          maxLength={MAX_COMMENT_LENGTH}
          autocomplete="off"
          onInput={(event) => setComment(event.currentTarget.value)}
        />
      </label>
      <p class="muted-text">{t(roomId ? "report.note.table" : "report.note")}</p>
      {refusal && (
        <p class="warning" role="alert">
          {describeRefusal(refusal)}
        </p>
      )}
      <div class="button-row">
        <Button onPress={onClose}>{t("cancel")}</Button>
        <Button variant="danger" onPress={send}>
          {t("report.send")}
        </Button>
      </div>
    </Dialog>
  );
}
