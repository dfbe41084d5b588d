import { type GetLeaderboardResponse_Entry, MatchmakingService } from "#v1/matchmaking";
import { GamePicker, useGame } from "../finding/game-picker";
import { session } from "../net/session";
import { classes } from "../ui/button";
import { Frame, Waiting } from "../ui/frame";
import { useFetched } from "../ui/hooks";
import { language } from "../words/language";
import { explain, t } from "../words/template";
import "./record.css";

export function Leaderboard({ game }: { game: string }) {
  const { games, info, refusal } = useGame(game);
  if (!info) return <Waiting refusal={refusal} />;
  return (
    <Frame class="reading">
      <h1>{t("leaderboard.title")}</h1>
      <section class="paper stack">
        <GamePicker screen="leaderboard" games={games} info={info} />
        <Leaders game={info.game} />
        <a class="button primary" href={`/quick/${info.game}`}>
          {t("quick.title")}
        </a>
        <p class="faint centred">{t("quick.rated")}</p>
      </section>
    </Frame>
  );
}

function Leaders({ game }: { game: string }) {
  const { value, refusal } = useFetched(
    () => session.ask(MatchmakingService.method.getLeaderboard, { game }),
    game,
  );
  if (refusal) return <p class="warning">{explain(refusal)}</p>;
  if (!value) return <p class="loading">{t("loading")}</p>;
  const { entries } = value;
  if (!entries.length) return <p class="centred">{t("leaderboard.empty")}</p>;
  // Equal ratings share a rank.
  const rankOf = (points?: number) => entries.findIndex((e) => e.rating?.points === points) + 1;
  return (
    <ol class="leaders">
      {entries.map((entry) => (
        <Leader key={entry.player?.id} entry={entry} rank={rankOf(entry.rating?.points)} />
      ))}
    </ol>
  );
}

function Leader({ entry, rank }: { entry: GetLeaderboardResponse_Entry; rank: number }) {
  const { player, rating } = entry;
  return (
    <li>
      <a href={`/profile/${player?.id}`}>
        <b class={classes("placing", rank === 1 && "first")}>{rank}</b>
        <div>
          <b class="row">
            <bdi class="name">{player?.nickname}</bdi>
            {player?.id === session.player.value?.id && <span class="tag you">{t("you")}</span>}
          </b>
          <p class="faint">{t("profile.record", rating)}</p>
        </div>
        <b class="points">{rating?.points.toLocaleString(language.value)}</b>
      </a>
    </li>
  );
}
