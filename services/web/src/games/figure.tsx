// The amount on a square. A toll is a bar in its owner's colour, and anything else is plain text.
import { language } from "../i18n/language";
import { t } from "../i18n/template";
import { FittedText } from "./fitted-text";

export function Figure({ kind, amount }: { kind: "toll" | "price" | "fund"; amount: number }) {
  const inEnglish = amount < 1000 ? `${amount}k` : `${amount / 1000}M`;
  return (
    <FittedText class={`square-figure is-${kind}`}>
      <span class="figure-label">{t(`board.${kind}`)} </span>
      {language.value === "en" && <span class="currency">₩</span>}
      {language.value === "en" ? inEnglish : `${amount / 10}만`}
    </FittedText>
  );
}

/** Says which figure is which, on a board whose squares are too small to say it. */
export function FigureKey() {
  return (
    <span class="figure-key" aria-hidden="true">
      <span class="is-toll">{t("board.toll")}</span>
      <span class="is-price">{t("board.price")}</span>
    </span>
  );
}
