import type { ComponentChildren } from "preact";
import type { Refusal } from "#v1/refusal";
import { ownAddress } from "../net/whereabouts";
import { path } from "../router";
import { language, switchLanguage } from "../words/language";
import { explain, t } from "../words/template";
import { Button } from "./button";

const WAYS_BACK: Record<string, string> = { r: "back.lobby", quick: "back.search" };

interface Props {
  class?: string;
  /** More buttons for the top bar. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

/** The top bar and the column of every screen but the table. */
export function Frame(props: Props) {
  const own = ownAddress();
  return (
    <div class="frame">
      <header class="top-bar">
        <a class="brand" href="/">
          <img src="/icon.svg" alt="" width="28" height="28" />
          Roundtrip
        </a>
        <LanguageButton look="quiet" />
        {props.tools}
      </header>
      <main class={props.class}>{props.children}</main>
      {own && own !== path.value && (
        <a class="button primary way-back" href={own}>
          {t(WAYS_BACK[own.split("/")[1] ?? ""] ?? "back.game")}
        </a>
      )}
    </div>
  );
}

export function LanguageButton({ look }: { look?: "quiet" }) {
  return (
    <Button look={look} icon="globe" onPress={switchLanguage}>
      {language.value === "ko" ? <span lang="en">English</span> : <span lang="ko">한국어</span>}
    </Button>
  );
}

/** A screen that has nothing to show yet, or why it never will. */
export function Waiting({ refusal }: { refusal?: Refusal }) {
  if (refusal) return <DeadEnd text={explain(refusal)} />;
  return (
    <Frame class="narrow">
      <h1 class="loading">{t("loading")}</h1>
    </Frame>
  );
}

export function DeadEnd({ text }: { text: string }) {
  return (
    <Frame class="narrow">
      <section class="paper stack centred">
        <h1>{text}</h1>
        <a class="button primary" href="/">
          {t("back.home")}
        </a>
      </section>
    </Frame>
  );
}
