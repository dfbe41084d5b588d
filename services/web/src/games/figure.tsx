// The amount on a square. A toll is a bar in its owner's colour; anything else is plain text, and
// is shown only on squares with room for its label.
import { language } from "../i18n/language";
import { t } from "../i18n/template";

export function Figure({ kind, amount }: { kind: "toll" | "price" | "fund"; amount: number }) {
  const inEnglish = amount < 1000 ? `${amount}k` : `${amount / 1000}M`;
  return (
    <span class={`square-figure is-${kind}`}>
      <span class="figure-label">{t(`board.${kind}`)} </span>
      {language.value === "en" && <span class="currency">₩</span>}
      {language.value === "en" ? inEnglish : `${amount / 10}만`}
    </span>
  );
}

/** Says what the bars are, on a board whose squares are too small to say it. */
export function TollKey() {
  return (
    <span class="toll-key" aria-hidden="true">
      {t("board.toll")}
    </span>
  );
}
