import type { GameInfo } from "#v1/games";
import { GAMES, loadGame } from "../games/registry";
import { localName } from "../i18n/language";
import { t } from "../i18n/template";
import { boardOf, OptionSummary, type Values } from "../matchmaking/options";
import { fetchBoard, fetchGames } from "../net/cache";
import { Chapter } from "../ui/chapter";
import { useFetched } from "../ui/hooks";
import { Layout, LoadingScreen, MessageScreen } from "../ui/layout";

const CHOICE_SECONDS = 20;

/** `figures` is the fragment that `rulesAddress` wrote. */
async function fetchRules(name: string, figures: string) {
  const games = (await fetchGames()).filter(({ game }) => game in GAMES);
  const info = name ? games.find(({ game }) => game === name) : games[0];
  if (!info) return "refusal.no_such_game";
  const given = new URLSearchParams(figures);
  const chosen = readOptions(info, given);
  const picked = boardOf(info, { board: given.get("board") ?? "" });
  const hash = given.get("boardHash") ?? (given.has("board") ? picked?.hash : info.boardHash);
  if (!hash) return "refusal.no_such_board";
  const [board, game] = await Promise.all([fetchBoard(hash), loadGame(info.game)]);
  return board.game === info.game ? { games, info, board, game, chosen } : "refusal.no_such_board";
}

/** Anybody can write an address, so it keeps only what a room could have. */
function readOptions(info: GameInfo, given: URLSearchParams): Values {
  const chosen: Values = {};
  for (const { name, choices, least, most } of info.options) {
    const value = given.get(name) ?? "";
    const isInRange = /^[1-9]\d*$/.test(value) && +value >= least && +value <= most;
    if (isInRange || choices.includes(value)) chosen[name] = value;
  }
  return chosen;
}

export function Rules({ game: name }: { game: string }) {
  const figures = location.hash.slice(1);
  const { value, refusal } = useFetched(() => fetchRules(name, figures), `${name}#${figures}`);
  if (!value) return <LoadingScreen refusal={refusal} />;
  if (typeof value === "string") return <MessageScreen text={t(value)} />;
  const { games, info, board, game, chosen } = value;
  const choice = Number(chosen.choice_seconds ?? CHOICE_SECONDS);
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
      {Object.keys(chosen).length > 0 && (
        <section class="paper stack">
          <h2>{t("rules.room")}</h2>
          <OptionSummary info={info} chosen={chosen} />
        </section>
      )}
      <game.Rules board={board} options={chosen} />
      <Chapter name="rules.time" values={{ choice, debt: 1.5 * choice, turn: 3 * choice }} />
      <Chapter name="rules.absence" />
      <Chapter name="rules.controls" />
    </Layout>
  );
}
