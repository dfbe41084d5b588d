import type { GameInfo } from "#v1/games";
import { localName } from "../i18n/language";
import { t } from "../i18n/template";
import { fetchGames } from "../net/cache";
import { redirect } from "../router";
import { Button } from "../ui/button";
import { useFetched } from "../ui/hooks";

/** The game that an address names, or else the first. */
export function useGame(name: string) {
  const { value: games = [], refusal } = useFetched(fetchGames);
  return { games, refusal, info: games.find(({ game }) => game === name) ?? games[0] };
}

/** Finds a game by its id. */
export function useGameInfos(): (game?: string) => GameInfo | undefined {
  const games = useFetched(fetchGames).value;
  return (game) => games?.find((info) => info.game === game);
}

/** What a game is called, by its id. */
export function useGameNames(): (game?: string) => string {
  const infoOf = useGameInfos();
  return (game) => localName(infoOf(game)?.name);
}

/** Moves between the addresses `/<screen>/<game>`. */
export function GamePicker({ screen, games, info }: { screen: string } & Picked) {
  return (
    <fieldset class="button-row picker" aria-label={t("quick.game")}>
      {games.map(({ game, name }) => (
        <Button
          key={game}
          pressed={game === info?.game}
          onPress={() => redirect(`/${screen}/${game}`)}
        >
          {localName(name)}
        </Button>
      ))}
    </fieldset>
  );
}

type Picked = Pick<ReturnType<typeof useGame>, "games" | "info">;
