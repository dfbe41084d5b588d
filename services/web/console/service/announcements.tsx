import { create } from "@bufbuild/protobuf";
import { Refused } from "@roundtrip/client";
import { Button } from "#page/ui/button";
import { toast } from "#page/ui/toast";
import type { Announcement } from "#v1/conduct";
import { ModerationService } from "#v1/moderation";
import { RefusalCode, RefusalSchema } from "#v1/refusal";
import { change } from "../api";
import { DAY_S, HOUR_S } from "../format";
import { mayCall } from "../operator";
import { text } from "../text";
import { Field, Form, FormButton, type Values } from "../ui/form";
import { PeriodField } from "../ui/period-field";
import { Loaded, useQuery } from "../ui/query";
import { Empty, Facts, Panel, Screen, Tag } from "../ui/screen";
import { FreeText, MAX_TEXT_LENGTH, Time, timestampOf } from "../ui/values";

const PERIODS_S = [HOUR_S, 6 * HOUR_S, DAY_S, 7 * DAY_S];
const { getAnnouncement, setMaintenance, setNotice } = ModerationService.method;

export function Announcements() {
  const query = useQuery(getAnnouncement, {});
  return (
    <Screen title={text("announcements")}>
      <Loaded query={query}>
        {({ announcement }) => (
          <>
            <div class="panel-grid">
              <Notice announcement={announcement} />
              {mayCall(setNotice) && <NoticeForm announcement={announcement} />}
            </div>
            <Maintenance isOn={!!announcement?.maintenance} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

function Notice({ announcement }: { announcement?: Announcement }) {
  const { noticeKo = "", noticeEn = "", noticeUntil } = announcement ?? {};
  const isUp = !!(noticeKo || noticeEn);
  const until = noticeUntil ? <Time at={timestampOf(noticeUntil)} /> : text("notice.until_removed");
  return (
    <Panel
      title={text("notice")}
      note={text("notice.note")}
      actions={
        isUp &&
        mayCall(setNotice) && (
          <Button onPress={() => change(setNotice, {})}>{text("notice.remove")}</Button>
        )
      }
    >
      {isUp ? (
        <Facts
          class="record-facts stack"
          of={[
            [text("notice.ko"), noticeKo && <FreeText>{noticeKo}</FreeText>],
            [text("notice.en"), noticeEn && <FreeText>{noticeEn}</FreeText>],
            [text("sanction.until"), until],
          ]}
        />
      ) : (
        <Empty>{text("notice.empty")}</Empty>
      )}
    </Panel>
  );
}

function NoticeForm({ announcement }: { announcement?: Announcement }) {
  const publish = async ({ noticeKo, noticeEn, seconds }: Values) => {
    // Two empty texts would take the present notice down.
    if (!noticeKo && !noticeEn)
      throw new Refused(create(RefusalSchema, { code: RefusalCode.BLANK_TEXT }));
    await change(setNotice, { noticeKo, noticeEn, seconds: Number(seconds) });
    toast(text("notice.published"));
  };
  const box = (name: "noticeKo" | "noticeEn", lang: string) => (
    <textarea
      name={name}
      lang={lang}
      rows={2}
      maxLength={MAX_TEXT_LENGTH}
      defaultValue={announcement?.[name]}
    />
  );
  return (
    <Panel title={text("notice.write")} note={text("notice.write.note")}>
      <Form action={text("notice.publish")} onSubmit={publish}>
        <Field label={text("notice.ko")}>{box("noticeKo", "ko")}</Field>
        <Field label={text("notice.en")}>{box("noticeEn", "en")}</Field>
        <PeriodField
          name="seconds"
          label={text("period")}
          periods={PERIODS_S}
          zero={text("notice.until_removed")}
          initial={DAY_S}
        />
      </Form>
    </Panel>
  );
}

function Maintenance({ isOn }: { isOn: boolean }) {
  const step = isOn ? "maintenance.end" : "maintenance.start";
  return (
    <Panel title={text("maintenance")} note={text("maintenance.note")}>
      <div class="spread">
        <Tag tone={isOn ? "bad" : "good"}>{text(isOn ? "maintenance.on" : "maintenance.off")}</Tag>
        {mayCall(setMaintenance) && (
          <FormButton
            key={step}
            danger={!isOn}
            variant={isOn ? "primary" : "danger"}
            action={text(step)}
            title={text(`${step}.question`)}
            effect={text(`${step}.effect`)}
            onSubmit={() => change(setMaintenance, { on: !isOn })}
          />
        )}
      </div>
    </Panel>
  );
}
