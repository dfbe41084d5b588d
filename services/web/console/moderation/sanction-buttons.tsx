import type { ComponentChildren } from "preact";
import { bidiIsolate } from "#page/i18n/template";
import { toast } from "#page/ui/toast";
import { ReportReason } from "#v1/conduct";
import { ModerationService, type ReportRecord } from "#v1/moderation";
import { change } from "../api";
import { DAY_S, HOUR_S } from "../format";
import { mayCall } from "../operator";
import { text } from "../text";
import { Field, FormButton, type Values } from "../ui/form";
import { PeriodField } from "../ui/period-field";
import { MAX_TEXT_LENGTH, type Named, playerName } from "../ui/values";

const PERIODS_S = [HOUR_S, DAY_S, 7 * DAY_S, 30 * DAY_S, 365 * DAY_S];
const ADDRESS_PERIODS_S = [DAY_S, 7 * DAY_S, 30 * DAY_S];
/** What a report of each kind suggests telling the player, as a key of the catalogue. */
const SUGGESTED_REASONS = new Map([
  [ReportReason.CHAT, "sanction.suggested.chat"],
  [ReportReason.NAME, "sanction.suggested.name"],
  [ReportReason.CHEATING, "sanction.suggested.cheating"],
]);
const { warnPlayer, mutePlayer, renamePlayer, banPlayer } = ModerationService.method;

interface Props {
  player: Named;
  /** It is marked upheld. */
  report?: ReportRecord;
}

export function SanctionButtons(props: Props) {
  if (!mayCall(warnPlayer)) return null;
  const requestOf = ({ reason, seconds = "0" }: Values) => ({
    playerId: props.player.id,
    reportId: props.report?.id,
    reason,
    seconds: Number(seconds),
  });
  const ban = (values: Values) =>
    change(banPlayer, { ...requestOf(values), addressSeconds: Number(values.address) });
  const period = (label: string, initial: number) => (
    <PeriodField
      name="seconds"
      label={label}
      periods={PERIODS_S}
      zero={text("period.for_good")}
      initial={initial}
    />
  );
  return (
    <>
      <SanctionButton {...props} name="warn" apply={(v) => change(warnPlayer, requestOf(v))} />
      <SanctionButton {...props} name="mute" apply={(v) => change(mutePlayer, requestOf(v))}>
        {period(text("period"), DAY_S)}
      </SanctionButton>
      <SanctionButton
        {...props}
        name="rename"
        apply={(v) => change(renamePlayer, { ...requestOf(v), nickname: v.nickname })}
      >
        <Field label={text("rename.nickname")} note={text("rename.nickname.note")}>
          <input name="nickname" autocomplete="off" />
        </Field>
        {period(text("rename.period"), 7 * DAY_S)}
      </SanctionButton>
      <SanctionButton {...props} name="ban" apply={ban}>
        {period(text("period"), 7 * DAY_S)}
        <PeriodField
          name="address"
          label={text("ban.address")}
          note={text("ban.address.note")}
          periods={ADDRESS_PERIODS_S}
          zero={text("ban.address.no")}
          initial={0}
        />
      </SanctionButton>
    </>
  );
}

interface SanctionButtonProps extends Props {
  /** Its texts are under this key of the catalogue. */
  name: "warn" | "mute" | "rename" | "ban";
  apply(values: Values): Promise<unknown>;
  children?: ComponentChildren;
}

function SanctionButton({ player, report, name, apply, children }: SanctionButtonProps) {
  const named = { name: bidiIsolate(playerName(player)) };
  const suggested = report && SUGGESTED_REASONS.get(report.reason);
  return (
    <FormButton
      danger={name === "ban"}
      variant={name === "ban" ? "danger" : undefined}
      action={text(name)}
      title={text(`${name}.question`, named)}
      effect={text(`${name}.effect`)}
      onSubmit={(values) => apply(values).then(() => toast(text(`${name}.done`, named)))}
    >
      <Field label={text("reason")} note={text("sanction.reason.note")}>
        <input
          name="reason"
          required
          maxLength={MAX_TEXT_LENGTH}
          defaultValue={suggested ? text(suggested) : ""}
        />
      </Field>
      {children}
    </FormButton>
  );
}
