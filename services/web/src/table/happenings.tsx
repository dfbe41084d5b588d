import type { AtTable } from "../games/game";
import { tellEvent } from "../words/events";
import { named } from "../words/language";
import { t } from "../words/template";
import "./happenings.css";

// The cells of a 3 by 3 grid that each face marks.
const PIPS = [[4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const LINES = 3;
const RECALLED = 6;

/** The dice, the card just drawn and the latest events, for a game to put on its board. */
export function Happenings({ table }: AtTable) {
  const { stage } = table;
  const roll = stage.dice.value;
  const card = stage.card.value;
  // After a refresh or a jump nothing has been acted out, and the history fills in.
  const past = table.history
    .upTo(table.shown.value.number)
    .slice(-RECALLED)
    .flatMap(({ events }) => events);
  const faces =
    roll?.value ?? past.flatMap(({ kind }) => (kind.case === "rolled" ? kind.value : [])).at(-1);
  const told = stage.told.value.length
    ? stage.told.value
    : past.map((value, key) => ({ key, value }));
  const lines = told
    .filter(({ value }) => !["turnBegan", "rolled"].includes(value.kind.case ?? ""))
    .map(({ key, value }) => ({ key, text: tellEvent(value, table) }))
    .filter(({ text }) => text);
  // Screen readers get all of this from the announcer.
  return (
    <div class="happenings" aria-hidden="true" style={{ "--speed": stage.speed }}>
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
          <b>{named(table.board.names[`card.${card.card}`])}</b>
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
