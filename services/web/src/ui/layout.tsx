import type { ComponentChildren } from "preact";
import type { Refusal } from "#v1/refusal";
import { brand } from "../brand";
import { language, switchLanguage } from "../i18n/language";
import { describeRefusal, t } from "../i18n/template";
import { Announcement } from "../moderation/announcement";
import { followedRoom, placePath } from "../navigation";
import { path } from "../router";
import { Button } from "./button";
import { BackToApp } from "./exit";

const BACK_LABELS: Record<string, string> = { r: "back.lobby", quick: "back.search" };

interface Props {
  class?: string;
  /** More buttons for the top bar. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

/** The top bar and the column of every screen but the table. */
export function Layout(props: Props) {
  const own = placePath();
  const isPaused = own.startsWith("/play/") && !!followedRoom.value?.table.value?.view.pauseLeftMs;
  return (
    <div class="layout">
      <header class="top-bar">
        <a class="brand" href="/">
          <img src={brand.logo} alt="" height="28" />
          <bdi class="name">{brand.name}</bdi>
        </a>
        <LanguageButton variant="quiet" />
        {props.tools}
        <BackToApp round />
      </header>
      <Announcement />
      <main class={props.class}>{props.children}</main>
      {own && own !== path.value && (
        <a class="button primary back-link" href={own}>
          {t(BACK_LABELS[own.split("/")[1] ?? ""] ?? "back.game")}
          {isPaused && <small>{t("pause.on")}</small>}
        </a>
      )}
    </div>
  );
}

export function LanguageButton({ variant }: { variant?: "quiet" }) {
  return (
    <Button variant={variant} icon="globe" onPress={switchLanguage}>
      {language.value === "ko" ? <span lang="en">English</span> : <span lang="ko">한국어</span>}
    </Button>
  );
}

/** A spinner, or the refusal that ended the loading. */
export function LoadingScreen({ refusal }: { refusal?: Refusal }) {
  if (refusal) return <MessageScreen text={describeRefusal(refusal)} />;
  return (
    <Layout class="narrow">
      <h1 class="loading">{t("loading")}</h1>
    </Layout>
  );
}

export function MessageScreen({ text, note }: { text: string; note?: string }) {
  return (
    <Layout class="narrow">
      <section class="paper stack centred">
        <h1>{text}</h1>
        {note && <p>{note}</p>}
        <a class="button primary" href="/">
          {t("back.home")}
        </a>
      </section>
    </Layout>
  );
}
