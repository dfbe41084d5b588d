import type { AtTable } from "../games/game";
import { describeEvent } from "../i18n/events";
import { localName } from "../i18n/language";
import { t } from "../i18n/template";
import "./event-overlay.css";

// The cells of a 3 by 3 grid that each face marks.
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const LINES = 3;
const HISTORY_UPDATES = 6;
/** The rest of the screen shows these, and they would push out the lines about money. */
const UNSHOWN = [
  "turnBegan",
  "rolled",
  "connected",
  "disconnected",
  "paused",
  "pausedByPlayer",
  "unpaused",
  "returnedCard",
  "wentBankrupt",
];

/** The dice, the card just drawn and the latest events, for a game to put on its board. */
export function EventOverlay({ table }: AtTable) {
  const { animator } = table;
  const roll = animator.dice.value;
  const card = animator.card.value;
  // After a reload or a jump nothing has been animated yet, so use the history.
  const past = table.history
    .upTo(table.shown.value.number)
    .slice(-HISTORY_UPDATES)
    .flatMap((update) => table.history.eventsOf(update));
  const faces =
    roll?.value ?? past.flatMap(({ kind }) => (kind.case === "rolled" ? kind.value : [])).at(-1);
  const recent = animator.recentEvents.value.length
    ? animator.recentEvents.value
    : past.map((value, key) => ({ key, value }));
  const lines = recent
    .filter(({ value }) => !UNSHOWN.includes(value.kind.case ?? ""))
    .map(({ key, value }) => ({ key, text: describeEvent(value, table) }))
    .filter(({ text }) => text);
  // Screen readers get all of this from the announcer.
  return (
    <div class="event-overlay" aria-hidden="true" style={{ "--speed": animator.speed }}>
      <div key={roll?.key} class={roll ? "dice rolled" : "dice"}>
        <Die face={faces?.first ?? 5} />
        <Die face={faces?.second ?? 2} />
      </div>
      <div class="latest">
        {lines.slice(-LINES).map(({ key, text }) => (
          <p key={key}>{text}</p>
        ))}
      </div>
      {card && (
        <div key={card.card} class="drawn-card">
          <small>{t("card")}</small>
          <b>{localName(table.board.names[`card.${card.card}`])}</b>
          <span>{table.game.cardEffect(table, card.card)}</span>
        </div>
      )}
    </div>
  );
}

function Die({ face }: { face: number }) {
  return (
    <svg class={`die face-${face}`} viewBox="0 0 48 48" aria-hidden="true">
      <rect width="48" height="48" rx="11" />
      {PIPS[face - 1]?.map((cell) => (
        <circle key={cell} cx={12 + (cell % 3) * 12} cy={12 + Math.floor(cell / 3) * 12} r="4.4" />
      ))}
    </svg>
  );
}
