import { fetchGames } from "../net/shelf";
import { redirect } from "../router";
import { Button } from "../ui/button";
import { useFetched } from "../ui/hooks";
import { named } from "../words/language";
import { t } from "../words/template";

/** The game that an address names, or else the first. */
export function useGame(name: string) {
  const { value: games = [], refusal } = useFetched(fetchGames);
  return { games, refusal, info: games.find(({ game }) => game === name) ?? games[0] };
}

/** What a game is called, by its id. */
export function useGameNames(): (game?: string) => string {
  const games = useFetched(fetchGames).value;
  return (game) => named(games?.find((info) => info.game === game)?.name);
}

/** Moves between the addresses `/<screen>/<game>`. */
export function GamePicker({ screen, games, info }: { screen: string } & Picked) {
  return (
    <fieldset class="ways picker" aria-label={t("quick.game")}>
      {games.map(({ game, name }) => (
        <Button
          key={game}
          pressed={game === info?.game}
          onPress={() => redirect(`/${screen}/${game}`)}
        >
          {named(name)}
        </Button>
      ))}
    </fieldset>
  );
}

type Picked = Pick<ReturnType<typeof useGame>, "games" | "info">;
