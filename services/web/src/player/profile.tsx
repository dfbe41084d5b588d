import { MatchmakingService, type PastGame, type Rating } from "#v1/matchmaking";
import { language, localName } from "../i18n/language";
import { t } from "../i18n/template";
import { useGame, useGameNames } from "../matchmaking/game-picker";
import { Listing, OccupantList } from "../matchmaking/public-listing";
import { ReportButton } from "../moderation/dialogs";
import { session } from "../net/session";
import { RecentLuck } from "../review/recent";
import { classes } from "../ui/button";
import { useFetched } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { Layout, LoadingScreen } from "../ui/layout";
import { BlockButton } from "./block-button";
import { describeNoChange } from "./no-change";
import { RatingChart, shortDate } from "./rating-history";
import "./player.css";

/** With no id, the player's own. */
export function Profile({ playerId }: { playerId: string }) {
  const own = session.player.value;
  const { games } = useGame("");
  const nameOf = useGameNames();
  const { value: profile, refusal } = useFetched(
    () => session.call(MatchmakingService.method.getProfile, { playerId }),
    playerId || own?.id,
  );
  if (!profile) return <LoadingScreen refusal={refusal} />;
  const isOwn = !playerId || playerId === own?.id;
  return (
    <Layout class="medium">
      <h1>
        <bdi>{(isOwn ? own : profile.player)?.nickname}</bdi>
      </h1>
      <div class="ratings">
        {games.map(({ game, name }) => (
          <a key={game} class="paper" href={`/leaderboard/${game}`}>
            <h2>{localName(name)}</h2>
            <Points rating={profile.ratings.find((rating) => rating.game === game)} />
          </a>
        ))}
      </div>
      {profile.histories.map((history) => (
        <RatingChart key={history.game} history={history} name={nameOf(history.game)} />
      ))}
      <RecentLuck games={profile.games} nameOf={nameOf} />
      <Listing title={t("profile.games")} none={t("profile.no_games")}>
        {profile.games.map((past) => (
          <PastGameRow key={past.roomId} past={past} name={nameOf(past.plan?.game)} />
        ))}
      </Listing>
      {isOwn && !session.isAccount && (
        <a class="button" href="/transfer">
          <Icon name="swap" />
          {t("transfer.title")}
        </a>
      )}
      {isOwn ? (
        <a class="button" href="/account">
          <Icon name="person" />
          {t("account.title")}
        </a>
      ) : (
        profile.player && <BlockButton player={profile.player} />
      )}
      {profile.player && <ReportButton players={[profile.player]} />}
    </Layout>
  );
}

function Points({ rating }: { rating?: Rating }) {
  if (!rating?.games) return <p class="muted-text">{t("profile.unrated")}</p>;
  return (
    <>
      <b class="points">{rating.points.toLocaleString(language.value)}</b>
      <p class="muted-text">{t("profile.record", rating)}</p>
      {rating.provisional && (
        <>
          <span class="tag">{t("rating.provisional")}</span>
          <p class="muted-text games-needed">{t("rating.games_needed", rating)}</p>
        </>
      )}
    </>
  );
}

function PastGameRow({ past, name }: { past: PastGame; name: string }) {
  const { roomId, plan, seat, rank, lostSeat, pointsGained, endedAt } = past;
  return (
    <li>
      <b class={classes("rank-badge", rank === 1 && !lostSeat && "first")}>
        {rank ? t(`rank.${rank}`) : "–"}
      </b>
      <OccupantList
        details={past.noChange > 0 && <p class="muted-text no-change">{describeNoChange(past)}</p>}
        roomId={roomId}
        occupants={plan?.occupants.filter((_, index) => index + 1 !== seat) ?? []}
      >
        {name}
        {pointsGained !== 0 && (
          <span class={pointsGained > 0 ? "gained" : "warning"}>
            {pointsGained.toLocaleString(language.value, { signDisplay: "always" })}
          </span>
        )}
        {lostSeat && <span class="tag">{t("profile.lost_seat")}</span>}
        {!(plan?.rated || plan?.listed) && <span class="tag">{t("profile.private")}</span>}
        <time class="muted-text" dateTime={new Date(endedAt * 1000).toISOString()}>
          {shortDate(endedAt)}
        </time>
      </OccupantList>
      <a class="button" href={`/replay/${roomId}`}>
        {t("replay.title")}
      </a>
    </li>
  );
}
