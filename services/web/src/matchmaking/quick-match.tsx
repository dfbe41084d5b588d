import { newId } from "@roundtrip/client";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { GameInfo } from "#v1/games";
import { MatchmakingService, type Ticket } from "#v1/matchmaking";
import { minutes, seconds } from "../i18n/format";
import { localName } from "../i18n/language";
import { describeRefusal, t } from "../i18n/template";
import { session } from "../net/session";
import { stored } from "../storage";
import { Button } from "../ui/button";
import { useTicking } from "../ui/hooks";
import { Layout, LoadingScreen } from "../ui/layout";
import { Nickname } from "../ui/nickname";
import { Token } from "../ui/token";
import { GamePicker, useGame } from "./game-picker";
import { useQueueWait } from "./queue-wait";
import "./matchmaking.css";

const { joinQueue, withdraw } = MatchmakingService.method;

const wantedSeats = stored("quick.seats", 2);
const humansOnly = stored("quick.humans_only", false);

// A ticket's waiting time is as of its arrival, which may be long before it is rendered.
let placeReceivedAt = 0;
session.place.subscribe(() => {
  placeReceivedAt = performance.now();
});

/** When a match is found, the new place arrives on the stream and navigation.ts opens it. */
export function QuickMatch({ game }: { game: string }) {
  const kind = session.place.value?.kind;
  const ticket = kind?.case === "ticket" ? kind.value : undefined;
  const queueRefusal = session.place.value?.refusal;
  const { games, info, refusal } = useGame(ticket?.game ?? game);
  const expectsTicket = useRef(false);
  const hadTicket = useRef(false);
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (ticket) expectsTicket.current = hadTicket.current = true;
    // The focused button has been removed, so move the keyboard focus to the heading.
    if (hadTicket.current) heading.current?.focus();
  }, [!ticket]);
  if (queueRefusal) expectsTicket.current = false;
  if (!info || !kind) return <LoadingScreen refusal={refusal} />;
  const cancel = () => {
    expectsTicket.current = false;
    return session.call(withdraw, {});
  };
  return (
    <Layout class="narrow">
      <section class="paper stack quick">
        <h1 ref={heading} tabIndex={-1}>
          {t(ticket ? "quick.searching" : "quick.title")}
        </h1>
        {ticket ? (
          <>
            <SearchStatus ticket={ticket} info={info} />
            <Button onPress={cancel}>{t("quick.cancel")}</Button>
          </>
        ) : (
          <>
            {expectsTicket.current && !kind.case && <p class="warning">{t("quick.stopped")}</p>}
            {queueRefusal && (
              <p class="warning" role="alert">
                {describeRefusal(queueRefusal)}
              </p>
            )}
            <GamePicker screen="quick" games={games} info={info} />
            <SearchForm info={info} />
          </>
        )}
      </section>
    </Layout>
  );
}

function SearchForm({ info }: { info: GameInfo }) {
  const counts = seatsUpTo(info.mostSeats).filter((count) => count >= info.leastSeats);
  const seats = counts.includes(wantedSeats.value) ? wantedSeats.value : info.leastSeats;
  const [waitMs, checkWait] = useQueueWait();
  const search = () =>
    session
      .call(joinQueue, { requestId: newId(), game: info.game, seats, humansOnly: humansOnly.value })
      .finally(checkWait);
  return (
    <>
      <fieldset class="button-row picker" aria-label={t("lobby.seats")}>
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
          <small class="muted-text">{t("quick.humans_only.note")}</small>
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
      {waitMs > 0 && <p class="warning">{t("quick.wait", { left: minutes(waitMs) })}</p>}
      <Button variant="primary" disabled={waitMs > 0} onPress={search}>
        {t("quick.search")}
      </Button>
      <p class="muted-text centred">{t("quick.rated")}</p>
    </>
  );
}

function SearchStatus({ ticket, info }: { ticket: Ticket; info: GameInfo }) {
  useTicking();
  const waitedMs = ticket.waitedMs + performance.now() - placeReceivedAt;
  const count = seconds(ticket.botsAfterMs - waitedMs);
  const bots = count ? t("quick.bots_in", { count }) : t("lobby.starting");
  return (
    <div class="stack search">
      <div class="token-row">
        {seatsUpTo(ticket.seats).map((seat) => (
          <Token key={seat} seat={seat} />
        ))}
      </div>
      <b>
        {localName(info.name)} · {t("quick.seats", ticket)}
      </b>
      <span role="timer" aria-label={t("quick.waited")}>
        {minutes(waitedMs - (waitedMs % 1000))}
      </span>
      <p class="muted-text">{ticket.humansOnly ? t("quick.no_bots") : bots}</p>
    </div>
  );
}

function seatsUpTo(most: number): number[] {
  return Array.from({ length: most }, (_, index) => index + 1);
}
