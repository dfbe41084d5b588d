import type { ComponentChildren } from "preact";
import { type ListTablesResponse_Progress, MatchmakingService } from "#v1/matchmaking";
import { type Occupant, Phase } from "#v1/table";
import { localName } from "../i18n/language";
import { bidiIsolate, t } from "../i18n/template";
import { session } from "../net/session";
import { join } from "../screens/invitation";
import { Button } from "../ui/button";
import { Layout, LoadingScreen } from "../ui/layout";
import { nameAtSeat } from "../ui/occupant";
import { usePolled } from "../ui/polling";
import { useGameInfos } from "./game-picker";
import { OptionSummary } from "./options";
import "./matchmaking.css";

const MINUTE_MS = 60000;

/** The public lobbies that have a free seat, and the games that anyone may watch. */
export function PublicListing() {
  const { value: listing, refusal } = usePolled(() =>
    session.callAsStored(MatchmakingService.method.listTables, {}),
  );
  const infoOf = useGameInfos();
  if (!listing) return <LoadingScreen refusal={refusal} />;
  return (
    <Layout class="medium">
      <h1>{t("tables.title")}</h1>
      <Listing title={t("tables.lobbies")} none={t("tables.no_lobbies")}>
        {listing.lobbies.map(({ code, roomId, rules, members }) => (
          <li key={code}>
            <OccupantList
              roomId={roomId}
              occupants={members.map(({ occupant }) => occupant)}
              details={<OptionSummary info={infoOf(rules?.game)} chosen={rules?.options} />}
            >
              {localName(infoOf(rules?.game)?.name)}
              <span class="tag">
                {t("lobby.players", { taken: members.length, seats: rules?.seats })}
              </span>
            </OccupantList>
            <Button variant="primary" onPress={() => join(code)}>
              {t("home.join")}
            </Button>
          </li>
        ))}
      </Listing>
      <Listing title={t("tables.games")} none={t("tables.no_games")}>
        {listing.games.map(({ roomId, plan, progress }) => (
          <li key={roomId}>
            <OccupantList
              roomId={roomId}
              occupants={plan?.occupants ?? []}
              details={
                <>
                  <OptionSummary info={infoOf(plan?.game)} chosen={plan?.options} />
                  {progress && <Progress progress={progress} />}
                </>
              }
            >
              {localName(infoOf(plan?.game)?.name)}
            </OccupantList>
            <a class="button" href={`/watch/${roomId}`}>
              {t("tables.watch")}
            </a>
          </li>
        ))}
      </Listing>
    </Layout>
  );
}

function Progress({ progress }: { progress: ListTablesResponse_Progress }) {
  const { phase, round, timeMs, lastRoundMs } = progress;
  const [played, length] = [timeMs, lastRoundMs].map((ms) => Math.floor(ms / MINUTE_MS));
  return (
    <p class="game-progress">
      <span>
        {t("round", { round })} · {t("tables.played", { played, length })}
      </span>
      {phase === Phase.PAUSED && <span class="tag">{t("tables.paused")}</span>}
      <i style={{ "--done": `${(100 * timeMs) / lastRoundMs}%` }} />
    </p>
  );
}

interface ListingProps {
  title: string;
  /** The text shown for an empty list. */
  none: string;
  children: ComponentChildren[];
}

export function Listing({ title, none, children }: ListingProps) {
  return (
    <section class="paper stack" aria-label={title}>
      <h2>{title}</h2>
      {children.length ? <ul class="listing">{children}</ul> : <p class="muted-text">{none}</p>}
    </section>
  );
}

interface OccupantListProps {
  roomId: string;
  occupants: (Occupant | undefined)[];
  /** Shown under the names. */
  details?: ComponentChildren;
  children: ComponentChildren;
}

/** A heading above the occupants' names. */
export function OccupantList({ roomId, occupants, details, children }: OccupantListProps) {
  const names = occupants.map((each, index) => {
    const name = bidiIsolate(nameAtSeat(occupants, index + 1, roomId));
    return each?.kind.case === "bot" ? `${name} (BOT)` : name;
  });
  return (
    <div class="occupants">
      <b class="chips">{children}</b>
      <p class="name muted-text">{names.join(", ")}</p>
      {details}
    </div>
  );
}
