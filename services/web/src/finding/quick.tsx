import { useLayoutEffect, useRef } from "preact/hooks";
import type { GameInfo } from "#v1/games";
import { MatchmakingService, type Ticket } from "#v1/matchmaking";
import { newId } from "../net/ids";
import { session } from "../net/session";
import { stored } from "../storage";
import { Button } from "../ui/button";
import { Frame, Waiting } from "../ui/frame";
import { useTicking } from "../ui/hooks";
import { Nickname } from "../ui/nickname";
import { Token } from "../ui/token";
import { minutes, seconds } from "../words/figures";
import { named } from "../words/language";
import { explain, t } from "../words/template";
import { GamePicker, useGame } from "./game-picker";
import "./finding.css";

const { joinQueue, withdraw } = MatchmakingService.method;

const wantedSeats = stored("quick.seats", 2);
const humansOnly = stored("quick.humans_only", false);

// A ticket says how long it had waited when it was sent, which may be long before it is drawn.
let placeHeardAt = 0;
session.place.subscribe(() => {
  placeHeardAt = performance.now();
});

/** The place that a ticket leads to comes on the stream, and takes the page there. */
export function QuickMatch({ game }: { game: string }) {
  const kind = session.place.value?.kind;
  const ticket = kind?.case === "ticket" ? kind.value : undefined;
  const turnedAway = session.place.value?.refusal;
  const { games, info, refusal } = useGame(ticket?.game ?? game);
  const expectsTicket = useRef(false);
  const hadTicket = useRef(false);
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (ticket) expectsTicket.current = hadTicket.current = true;
    // The button that was pressed has gone, and the keyboard must not start from the top again.
    if (hadTicket.current) heading.current?.focus();
  }, [!ticket]);
  if (turnedAway) expectsTicket.current = false;
  if (!info || !kind) return <Waiting refusal={refusal} />;
  const cancel = () => {
    expectsTicket.current = false;
    return session.call(withdraw, {});
  };
  return (
    <Frame class="narrow">
      <section class="paper stack quick">
        <h1 ref={heading} tabIndex={-1}>
          {t(ticket ? "quick.searching" : "quick.title")}
        </h1>
        {ticket ? (
          <>
            <Search ticket={ticket} info={info} />
            <Button onPress={cancel}>{t("quick.cancel")}</Button>
          </>
        ) : (
          <>
            {expectsTicket.current && !kind.case && <p class="warning">{t("quick.stopped")}</p>}
            {turnedAway && (
              <p class="warning" role="alert">
                {explain(turnedAway)}
              </p>
            )}
            <GamePicker screen="quick" games={games} info={info} />
            <Wish info={info} />
          </>
        )}
      </section>
    </Frame>
  );
}

function Wish({ info }: { info: GameInfo }) {
  const counts = seatsUpTo(info.mostSeats).filter((count) => count >= info.leastSeats);
  const seats = counts.includes(wantedSeats.value) ? wantedSeats.value : info.leastSeats;
  const search = () =>
    session.call(joinQueue, {
      requestId: newId(),
      game: info.game,
      seats,
      humansOnly: humansOnly.value,
    });
  return (
    <>
      <fieldset class="ways picker" aria-label={t("lobby.seats")}>
        {counts.map((count) => (
          <Button
            key={count}
            pressed={count === seats}
            onPress={() => {
              wantedSeats.value = count;
            }}
          >
            {t("quick.seats", { seats: count })}
          </Button>
        ))}
      </fieldset>
      <label class="spread">
        <span>
          <b>{t("quick.humans_only")}</b>
          <small class="faint">{t("quick.humans_only.note")}</small>
        </span>
        <input
          type="checkbox"
          checked={humansOnly.value}
          onChange={(event) => {
            humansOnly.value = event.currentTarget.checked;
          }}
        />
      </label>
      <Nickname />
      <Button look="primary" onPress={search}>
        {t("quick.search")}
      </Button>
      <p class="faint centred">{t("quick.rated")}</p>
    </>
  );
}

function Search({ ticket, info }: { ticket: Ticket; info: GameInfo }) {
  useTicking();
  const waitedMs = ticket.waitedMs + performance.now() - placeHeardAt;
  const count = seconds(ticket.botsAfterMs - waitedMs);
  const bots = count ? t("quick.bots_in", { count }) : t("lobby.starting");
  return (
    <div class="stack search">
      <div class="parade">
        {seatsUpTo(ticket.seats).map((seat) => (
          <Token key={seat} seat={seat} />
        ))}
      </div>
      <b>
        {named(info.name)} · {t("quick.seats", ticket)}
      </b>
      <span role="timer" aria-label={t("quick.waited")}>
        {minutes(waitedMs - (waitedMs % 1000))}
      </span>
      <p class="faint">{ticket.humansOnly ? t("quick.no_bots") : bots}</p>
    </div>
  );
}

function seatsUpTo(most: number): number[] {
  return Array.from({ length: most }, (_, index) => index + 1);
}
