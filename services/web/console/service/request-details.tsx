// An audited request's fields, in words. One that is new to the console is shown as it came.
import { period } from "../format";
import { reportPath } from "../moderation/reports";
import { nameOf, text } from "../text";
import { FreeText } from "../ui/values";

/** By a field's name: the catalogue's key of its label, and how to write its value. */
const FIELDS: Record<string, [string, ((value: string) => string)?]> = {
  reason: ["reason"],
  seconds: ["period", (value) => period(Number(value))],
  address_seconds: ["ban.address", (value) => period(Number(value))],
  nickname: ["rename.nickname"],
  kind: ["sanction", (value) => nameOf("sanction.kind", lastWord(value))],
  state: ["state", (value) => nameOf("report.state", value)],
  game: ["game", (value) => nameOf("game", value)],
  name: ["operators.name"],
  role: ["role", (value) => nameOf("role", lastWord(value))],
  url: ["webhooks.url"],
  delivery_id: ["delivery"],
  notice_ko: ["notice.ko"],
  notice_en: ["notice.en"],
};

/** `request` is JSON. Its player and room have a column of their own. */
export function RequestDetails({ request }: { request: string }) {
  const { player_id, room_id, report_id, ...fields } = JSON.parse(request || "{}");
  const lines = Object.entries(fields).map(([name, value]) => {
    const [label, write = String] = FIELDS[name] ?? [];
    return label ? `${text(label)}: ${write(String(value))}` : `${name}: ${JSON.stringify(value)}`;
  });
  if (!lines.length && !report_id) return null;
  return (
    <>
      {lines.map((line) => (
        <FreeText key={line}>{line}</FreeText>
      ))}
      {report_id && <a href={reportPath(report_id)}>{text("report")}</a>}
    </>
  );
}

/** Of an enum's value, such as ROLE_VIEWER. */
function lastWord(value: string): string {
  return value.slice(value.lastIndexOf("_") + 1).toLowerCase();
}
