import { GAMES, loadGame } from "../games/registry";
import { localName } from "../i18n/language";
import { t } from "../i18n/template";
import { fetchBoard, fetchGames } from "../net/cache";
import { Chapter } from "../ui/chapter";
import { useFetched } from "../ui/hooks";
import { Layout, LoadingScreen, MessageScreen } from "../ui/layout";

async function fetchRules(name: string) {
  const games = (await fetchGames()).filter(({ game }) => game in GAMES);
  const info = name ? games.find(({ game }) => game === name) : games[0];
  if (!info) return "unknown";
  const [board, game] = await Promise.all([fetchBoard(info.boardHash), loadGame(info.game)]);
  return { games, info, board, game };
}

export function Rules({ game: name }: { game: string }) {
  const { value, refusal } = useFetched(() => fetchRules(name), name);
  if (!value) return <LoadingScreen refusal={refusal} />;
  if (value === "unknown") return <MessageScreen text={t("refusal.no_such_game")} />;
  const { games, info, board, game } = value;
  return (
    <Layout class="medium">
      <header class="spread">
        <h1>{t("rules.title", { game: localName(info.name) })}</h1>
        {games
          .filter((other) => other !== info)
          .map((other) => (
            <a key={other.game} class="button quiet" href={`/rules/${other.game}`}>
              {localName(other.name)}
            </a>
          ))}
      </header>
      <game.Rules board={board} />
      <Chapter name="rules.time" />
      <Chapter name="rules.absence" />
      <Chapter name="rules.controls" />
    </Layout>
  );
}
