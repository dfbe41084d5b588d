import { language } from "../i18n/language";
import { t } from "../i18n/template";
import { stored } from "../storage";
import { Button, classes } from "../ui/button";
import { standing } from "./standing";
import "./moderation.css";

const dismissed = stored("announcement", "");

/** The operator's notice, and word of maintenance. At a table it floats, and can be closed. */
export function Announcement({ floating }: { floating?: boolean }) {
  const { noticeKo = "", noticeEn = "", maintenance } = standing.value?.announcement ?? {};
  const notice = language.value === "ko" ? noticeKo || noticeEn : noticeEn || noticeKo;
  const key = JSON.stringify([noticeKo, noticeEn, maintenance]);
  if (!(notice || maintenance) || (floating && dismissed.value === key)) return null;
  const dismiss = () => {
    dismissed.value = key;
  };
  return (
    <div class={classes("announcement", floating && "floating")} role="status">
      <div>
        {notice && <p dir="auto">{notice}</p>}
        {maintenance && <p>{t("maintenance")}</p>}
      </div>
      {floating && <Button variant="quiet" icon="close" label={t("close")} onPress={dismiss} />}
    </div>
  );
}
