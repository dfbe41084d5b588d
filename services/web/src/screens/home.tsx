import { useRef } from "preact/hooks";
import type { GameInfo } from "#v1/games";
import { MatchmakingService } from "#v1/matchmaking";
import { BotLevel } from "#v1/table";
import { Signposts } from "../finding/signposts";
import { GAMES } from "../games/registry";
import { newId } from "../net/ids";
import { session } from "../net/session";
import { fetchGames } from "../net/shelf";
import { Button } from "../ui/button";
import { Frame } from "../ui/frame";
import { useFetched } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Nickname } from "../ui/nickname";
import { named } from "../words/language";
import { t } from "../words/template";
import { join } from "./invitation";
import "./home.css";

export function Home() {
  const games = useFetched(fetchGames).value;
  return (
    <Frame class="home">
      <div class="hero">
        <h1>{t("home.title")}</h1>
        <p>{t("home.lead")}</p>
      </div>
      <div class="game-cards">
        {games?.map((info) => (
          <GameCard key={info.game} info={info} />
        ))}
      </div>
      <div class="paper desk">
        <Nickname />
        <CodeEntry />
      </div>
      <Signposts />
    </Frame>
  );
}

function GameCard({ info }: { info: GameInfo }) {
  const Cover = GAMES[info.game]?.Cover;
  if (!Cover) return null;
  // The place that this leads to comes on the stream, and takes the page there.
  const open = (bots: BotLevel[]) =>
    session.call(MatchmakingService.method.createLobby, {
      requestId: newId(),
      rules: { game: info.game },
      bots,
      start: bots.length > 0,
    });
  const bots = Array.from({ length: info.mostSeats - 1 }, () => BotLevel.NORMAL);
  return (
    <section class="paper game-card" aria-label={named(info.name)}>
      <div class="cover">
        <Cover />
      </div>
      <div class="stack">
        <header class="spread">
          <h2>
            {named(info.name)} <small>{t("home.seats", info)}</small>
          </h2>
          <a class="button quiet" href={`/rules/${info.game}`}>
            <Icon name="book" />
            {t("rules")}
          </a>
        </header>
        <p class="faint">{t(`${info.game}.blurb`)}</p>
        <div class="ways">
          <Button look="primary" icon="dice" onPress={() => open(bots)}>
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
      </div>
    </section>
  );
}

function CodeEntry() {
  const row = useRef<HTMLDivElement>(null);
  const enter = () => {
    const box = row.current?.querySelector("input");
    return box?.value.trim() ? join(box.value) : box?.focus();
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
