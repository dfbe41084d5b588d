import { GAMES, loadGame } from "../games/registry";
import { fetchBoard, fetchGames } from "../net/shelf";
import { Chapter } from "../ui/chapter";
import { DeadEnd, Frame, Waiting } from "../ui/frame";
import { useFetched } from "../ui/hooks";
import { named } from "../words/language";
import { t } from "../words/template";

async function fetchRules(name: string) {
  const games = (await fetchGames()).filter(({ game }) => game in GAMES);
  const info = name ? games.find(({ game }) => game === name) : games[0];
  if (!info) return "unknown";
  const [board, game] = await Promise.all([fetchBoard(info.boardHash), loadGame(info.game)]);
  return { games, info, board, game };
}

export function Rules({ game: name }: { game: string }) {
  const { value, refusal } = useFetched(() => fetchRules(name), name);
  if (!value) return <Waiting refusal={refusal} />;
  if (value === "unknown") return <DeadEnd text={t("refusal.no_such_game")} />;
  const { games, info, board, game } = value;
  return (
    <Frame class="reading">
      <header class="spread">
        <h1>{t("rules.title", { game: named(info.name) })}</h1>
        {games
          .filter((other) => other !== info)
          .map((other) => (
            <a key={other.game} class="button quiet" href={`/rules/${other.game}`}>
              {named(other.name)}
            </a>
          ))}
      </header>
      <game.Rules board={board} />
      <Chapter name="rules.time" />
      <Chapter name="rules.absence" />
      <Chapter name="rules.controls" />
    </Frame>
  );
}
