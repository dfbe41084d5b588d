import { type GetLeaderboardResponse_Entry, MatchmakingService } from "#v1/matchmaking";
import { language } from "../i18n/language";
import { describeRefusal, t } from "../i18n/template";
import { GamePicker, useGame } from "../matchmaking/game-picker";
import { session } from "../net/session";
import { classes } from "../ui/button";
import { useFetched } from "../ui/hooks";
import { Layout, LoadingScreen } from "../ui/layout";
import "./player.css";

export function Leaderboard({ game }: { game: string }) {
  const { games, info, refusal } = useGame(game);
  if (!info) return <LoadingScreen refusal={refusal} />;
  return (
    <Layout class="medium">
      <h1>{t("leaderboard.title")}</h1>
      <section class="paper stack">
        <GamePicker screen="leaderboard" games={games} info={info} />
        <Leaders game={info.game} />
        <a class="button primary" href={`/quick/${info.game}`}>
          {t("quick.title")}
        </a>
        <p class="muted-text centred">{t("quick.rated")}</p>
      </section>
    </Layout>
  );
}

function Leaders({ game }: { game: string }) {
  const playerId = session.player.value?.id;
  const { value, refusal } = useFetched(
    () => session.callAnonymous(MatchmakingService.method.getLeaderboard, { game, playerId }),
    `${game} ${playerId}`,
  );
  if (refusal) return <p class="warning">{describeRefusal(refusal)}</p>;
  if (!value) return <p class="loading">{t("loading")}</p>;
  const { entries, own } = value;
  if (!entries.length) return <p class="centred">{t("leaderboard.empty")}</p>;
  return (
    <>
      {own && (
        <section class="own-place">
          <h2>{t(own.rank ? "leaderboard.own" : "leaderboard.own.unranked")}</h2>
          <Leader entry={own} />
        </section>
      )}
      <ol class="leaders">
        {entries.map((entry, index) => (
          <li key={entry.player?.id}>
            {/* A replica of an earlier release gives no ranks. */}
            <Leader entry={{ ...entry, rank: entry.rank || index + 1 }} />
          </li>
        ))}
      </ol>
      {entries.some(({ rating }) => rating?.provisional) && (
        <p class="muted-text">{t("leaderboard.provisional")}</p>
      )}
    </>
  );
}

function Leader({ entry: { player, rating, rank } }: { entry: GetLeaderboardResponse_Entry }) {
  return (
    <a class="leader" href={`/profile/${player?.id}`}>
      <b class={classes("rank-badge", rank === 1 && "first")}>{rank || "–"}</b>
      <div>
        <b class="row">
          <bdi class="name">{player?.nickname}</bdi>
          {player?.id === session.player.value?.id && <span class="tag you">{t("you")}</span>}
        </b>
        <p class="muted-text">
          {t("profile.record", rating)}{" "}
          {rating?.provisional && <span class="tag">{t("rating.provisional")}</span>}
        </p>
      </div>
      <b class="points">{rating?.points.toLocaleString(language.value)}</b>
    </a>
  );
}
