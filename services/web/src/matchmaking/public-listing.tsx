import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { MatchmakingService } from "#v1/matchmaking";
import type { Occupant } from "#v1/table";
import { bidiIsolate, t } from "../i18n/template";
import { session } from "../net/session";
import { join } from "../screens/invitation";
import { Button } from "../ui/button";
import { useFetched } from "../ui/hooks";
import { Layout, LoadingScreen } from "../ui/layout";
import { occupantName } from "../ui/occupant";
import { useGameNames } from "./game-picker";
import "./matchmaking.css";

const REFRESH_MS = 4000;

/** The public lobbies that have a free seat, and the games that anyone may watch. */
export function PublicListing() {
  const { listing, refusal } = useListing();
  const nameOf = useGameNames();
  if (!listing) return <LoadingScreen refusal={refusal} />;
  return (
    <Layout class="medium">
      <h1>{t("tables.title")}</h1>
      <Listing title={t("tables.lobbies")} none={t("tables.no_lobbies")}>
        {listing.lobbies.map(({ code, rules, members }) => (
          <li key={code}>
            <OccupantList occupants={members.map(({ occupant }) => occupant)}>
              {nameOf(rules?.game)}
              <span class="tag">
                {members.length}/{rules?.seats}
              </span>
            </OccupantList>
            <Button variant="primary" onPress={() => join(code)}>
              {t("home.join")}
            </Button>
          </li>
        ))}
      </Listing>
      <Listing title={t("tables.games")} none={t("tables.no_games")}>
        {listing.games.map(({ roomId, plan }) => (
          <li key={roomId}>
            <OccupantList occupants={plan?.occupants ?? []}>{nameOf(plan?.game)}</OccupantList>
            <a class="button" href={`/watch/${roomId}`}>
              {t("tables.watch")}
            </a>
          </li>
        ))}
      </Listing>
    </Layout>
  );
}

/** Polls the list, and keeps the last result while the next is loading. */
function useListing() {
  const [refreshCount, setRefreshCount] = useState(0);
  const fetched = useFetched(
    () => session.callAnonymous(MatchmakingService.method.listTables, {}),
    String(refreshCount),
  );
  const latest = useRef(fetched.value);
  latest.current = fetched.value ?? latest.current;
  useEffect(() => {
    if (!fetched.value && !fetched.refusal) return;
    const timer = setInterval(
      () => document.hidden || setRefreshCount(refreshCount + 1),
      REFRESH_MS,
    );
    return () => clearInterval(timer);
  }, [fetched.value, fetched.refusal]);
  return { listing: latest.current, refusal: fetched.refusal };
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
  occupants: (Occupant | undefined)[];
  children: ComponentChildren;
}

/** A heading above the occupants' names. */
export function OccupantList({ occupants, children }: OccupantListProps) {
  return (
    <div class="occupants">
      <b class="chips">{children}</b>
      <p class="name muted-text">
        {occupants.map((each) => bidiIsolate(occupantName(each))).join(", ")}
      </p>
    </div>
  );
}
