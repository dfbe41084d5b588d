import { MatchmakingService, type PastGame, type Rating } from "#v1/matchmaking";
import { useGame, useGameNames } from "../finding/game-picker";
import { Company, Listing } from "../finding/tables";
import { session } from "../net/session";
import { classes } from "../ui/button";
import { Frame, Waiting } from "../ui/frame";
import { useFetched } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { language, named } from "../words/language";
import { t } from "../words/template";
import "./record.css";

/** With no id, the player's own. */
export function Profile({ playerId }: { playerId: string }) {
  const own = session.player.value;
  const { games } = useGame("");
  const nameOf = useGameNames();
  const { value: profile, refusal } = useFetched(
    () => session.call(MatchmakingService.method.getProfile, { playerId }),
    playerId || own?.id,
  );
  if (!profile) return <Waiting refusal={refusal} />;
  const isOwn = !playerId || playerId === own?.id;
  return (
    <Frame class="reading">
      <h1>
        <bdi>{(isOwn ? own : profile.player)?.nickname}</bdi>
      </h1>
      <div class="ratings">
        {games.map(({ game, name }) => (
          <a key={game} class="paper" href={`/leaderboard/${game}`}>
            <h2>{named(name)}</h2>
            <Points rating={profile.ratings.find((rating) => rating.game === game)} />
          </a>
        ))}
      </div>
      <Listing title={t("profile.games")} none={t("profile.no_games")}>
        {profile.games.map((past) => (
          <Past key={past.roomId} past={past} name={nameOf(past.plan?.game)} />
        ))}
      </Listing>
      {isOwn && (
        <a class="button" href="/transfer">
          <Icon name="swap" />
          {t("transfer.title")}
        </a>
      )}
    </Frame>
  );
}

function Points({ rating }: { rating?: Rating }) {
  if (!rating?.games) return <p class="faint">{t("profile.unrated")}</p>;
  return (
    <>
      <b class="points">{rating.points.toLocaleString(language.value)}</b>
      <p class="faint">{t("profile.record", rating)}</p>
    </>
  );
}

function Past({ past, name }: { past: PastGame; name: string }) {
  const { roomId, plan, seat, rank, lostSeat, pointsGained, endedAt } = past;
  const date = new Date(endedAt * 1000);
  return (
    <li>
      <b class={classes("placing", rank === 1 && "first")}>{rank ? t(`rank.${rank}`) : "–"}</b>
      <Company occupants={plan?.occupants.filter((_, index) => index + 1 !== seat) ?? []}>
        {name}
        {pointsGained !== 0 && (
          <span class={pointsGained > 0 ? "gained" : "warning"}>
            {pointsGained.toLocaleString(language.value, { signDisplay: "always" })}
          </span>
        )}
        {lostSeat && <span class="tag">{t("profile.lost_seat")}</span>}
        <time class="faint" dateTime={date.toISOString()}>
          {date.toLocaleDateString(language.value, { month: "short", day: "numeric" })}
        </time>
      </Company>
      <a class="button" href={`/replay/${roomId}`}>
        {t("replay.title")}
      </a>
    </li>
  );
}
