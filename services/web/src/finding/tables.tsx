import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { MatchmakingService } from "#v1/matchmaking";
import type { Occupant } from "#v1/table";
import { session } from "../net/session";
import { join } from "../screens/invitation";
import { Button } from "../ui/button";
import { Frame, Waiting } from "../ui/frame";
import { useFetched } from "../ui/hooks";
import { occupantName } from "../ui/occupant";
import { isolated, t } from "../words/template";
import { useGameNames } from "./game-picker";
import "./finding.css";

const REFRESH_MS = 4000;

/** The public lobbies that have a free seat, and the games that anyone may watch. */
export function Tables() {
  const { tables, refusal } = useTables();
  const nameOf = useGameNames();
  if (!tables) return <Waiting refusal={refusal} />;
  return (
    <Frame class="reading">
      <h1>{t("tables.title")}</h1>
      <Listing title={t("tables.lobbies")} none={t("tables.no_lobbies")}>
        {tables.lobbies.map(({ code, rules, members }) => (
          <li key={code}>
            <Company occupants={members.map(({ occupant }) => occupant)}>
              {nameOf(rules?.game)}
              <span class="tag">
                {members.length}/{rules?.seats}
              </span>
            </Company>
            <Button look="primary" onPress={() => join(code)}>
              {t("home.join")}
            </Button>
          </li>
        ))}
      </Listing>
      <Listing title={t("tables.games")} none={t("tables.no_games")}>
        {tables.games.map(({ roomId, plan }) => (
          <li key={roomId}>
            <Company occupants={plan?.occupants ?? []}>{nameOf(plan?.game)}</Company>
            <a class="button" href={`/watch/${roomId}`}>
              {t("tables.watch")}
            </a>
          </li>
        ))}
      </Listing>
    </Frame>
  );
}

/** The latest list that has come, which stays while the next is on its way. */
function useTables() {
  const [round, setRound] = useState(0);
  const fetched = useFetched(
    () => session.ask(MatchmakingService.method.listTables, {}),
    String(round),
  );
  const latest = useRef(fetched.value);
  latest.current = fetched.value ?? latest.current;
  useEffect(() => {
    if (!fetched.value && !fetched.refusal) return;
    const timer = setInterval(() => document.hidden || setRound(round + 1), REFRESH_MS);
    return () => clearInterval(timer);
  }, [fetched.value, fetched.refusal]);
  return { tables: latest.current, refusal: fetched.refusal };
}

interface ListingProps {
  title: string;
  /** What is said in place of an empty list. */
  none: string;
  children: ComponentChildren[];
}

export function Listing({ title, none, children }: ListingProps) {
  return (
    <section class="paper stack" aria-label={title}>
      <h2>{title}</h2>
      {children.length ? <ul class="listing">{children}</ul> : <p class="faint">{none}</p>}
    </section>
  );
}

interface CompanyProps {
  occupants: (Occupant | undefined)[];
  children: ComponentChildren;
}

/** A heading, and under it those who sit at the table. */
export function Company({ occupants, children }: CompanyProps) {
  return (
    <div class="company">
      <b class="chips">{children}</b>
      <p class="name faint">{occupants.map((each) => isolated(occupantName(each))).join(", ")}</p>
    </div>
  );
}
