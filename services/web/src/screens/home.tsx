import { newId, Refused } from "@roundtrip/client";
import { useRef } from "preact/hooks";
import type { GameInfo } from "#v1/games";
import { MatchmakingService } from "#v1/matchmaking";
import { BotLevel } from "#v1/table";
import { isEmbedded } from "../embedding/host";
import { GAMES } from "../games/registry";
import { localName } from "../i18n/language";
import { t } from "../i18n/template";
import { fetchGames } from "../net/cache";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { useFetched } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Layout } from "../ui/layout";
import { Nickname } from "../ui/nickname";
import { toast } from "../ui/toast";
import { HomeNav } from "./home-nav";
import { InstallButton } from "./install";
import { describeClosing, join } from "./invitation";
import "./home.css";

export function Home() {
  const games = useFetched(fetchGames).value;
  return (
    <Layout class="home">
      <div class="hero">
        <h1>{t("home.title")}</h1>
        {!session.isAccount && <p>{t("home.lead")}</p>}
      </div>
      <div class="game-cards">
        {games?.map((info) => (
          <GameCard key={info.game} info={info} />
        ))}
      </div>
      <div class="paper join-panel">
        <Nickname />
        <CodeEntry />
      </div>
      <HomeNav />
      {!isEmbedded && <InstallButton />}
    </Layout>
  );
}

function GameCard({ info }: { info: GameInfo }) {
  const Cover = GAMES[info.game]?.Cover;
  if (!Cover) return null;
  // The new place arrives on the stream, and navigation.ts opens it.
  const open = (bots: BotLevel[]) =>
    session.call(MatchmakingService.method.createLobby, {
      requestId: newId(),
      rules: { game: info.game },
      bots,
      start: bots.length > 0,
    });
  const bots = Array.from({ length: info.mostSeats - 1 }, () => BotLevel.NORMAL);
  return (
    <section class="paper game-card" aria-label={localName(info.name)}>
      <div class="cover">
        <Cover />
      </div>
      <header class="spread">
        <h2>
          {localName(info.name)} <small>{t("home.seats", info)}</small>
        </h2>
        <a class="button quiet" href={`/rules/${info.game}`}>
          <Icon name="book" />
          {t("rules")}
        </a>
      </header>
      <p class="muted-text">{t(`${info.game}.blurb`)}</p>
      <div class="button-row">
        <Button variant="primary" icon="dice" onPress={() => open(bots)}>
          {t("home.play_bots")}
        </Button>
        <a class="button" href={`/quick/${info.game}`}>
          <Icon name="bolt" />
          {t("quick.title")}
        </a>
        <Button icon="people" onPress={() => open([])}>
          {t("home.create")}
        </Button>
      </div>
    </section>
  );
}

/** A lobby that has gone says why. The button shows any other refusal. */
function explain(error: unknown): void {
  const why = error instanceof Refused && describeClosing(error.refusal);
  if (!why) throw error;
  toast(`${t("refusal.room_gone")} ${why}`);
}

function CodeEntry() {
  const row = useRef<HTMLDivElement>(null);
  const enter = () => {
    const box = row.current?.querySelector("input");
    return box?.value.trim() ? join(box.value).catch(explain) : box?.focus();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && !event.isComposing) row.current?.querySelector("button")?.click();
  };
  return (
    <div ref={row} class="row">
      <label class="field">
        {t("home.code")}
        <input
          placeholder={t("home.code_hint")}
          maxLength={300}
          autocomplete="off"
          autocapitalize="characters"
          spellcheck={false}
          enterKeyHint="go"
          onKeyDown={onKeyDown}
        />
      </label>
      <Button onPress={enter}>{t("home.join")}</Button>
    </div>
  );
}
