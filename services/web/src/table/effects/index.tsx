// What is drawn over a table, and takes no tap: coins in flight and the big moments.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Event_Paid } from "#v1/table";
import { chatOpen } from "../../chat/chat";
import type { AtTable } from "../../games/game";
import { classes } from "../../ui/button";
import { describeMoment, type Moment } from "../moments";
import { playNotes } from "../sound";
import { showsUpcoming } from "../upcoming";
import { SCENES } from "./scenes";
import { TUNES } from "./tunes";
import "./effects.css";

const MAX_COINS = 9;
const CONFETTI = 44;

export function Effects({ table }: AtTable) {
  const { payments, moments, speed } = table.animator;
  const moment = moments.items.value.at(-1);
  return (
    <div class="effects" style={{ "--speed": speed }} aria-live="polite">
      {moment && <BigMoment key={`moment ${moment.key}`} table={table} moment={moment.value} />}
      {payments.items.value.map(({ key, value }) => (
        <Coins key={key} payment={value} />
      ))}
    </div>
  );
}

function boxOf(selector: string): DOMRect | undefined {
  return document.querySelector(selector)?.getBoundingClientRect();
}

/** The bank is in the middle of the board. */
function purseOf(seat: number): string | undefined {
  const box = boxOf(seat ? `.seats .seat-${seat}` : ".board-area");
  return box && `${box.x + box.width / 2}px ${box.y + box.height / 2}px`;
}

function Coins({ payment: { payer, payee, amount } }: { payment: Event_Paid }) {
  const [[from, to]] = useState(() => [purseOf(payer), purseOf(payee)]);
  if (!from || !to) return null;
  const count = Math.min(MAX_COINS, Math.ceil(Math.sqrt(amount) / 2));
  return (
    <div class="coins" style={{ "--from": from, "--to": to }}>
      {Array.from({ length: count }, (_, index) => (
        <i key={index} style={{ "--index": index }} />
      ))}
    </div>
  );
}

/** In the middle of the board or, while the player needs that, in a banner over the top bar. */
function BigMoment({ table, moment }: AtTable & { moment: Moment }) {
  const [board] = useState(() => boxOf(".board-area"));
  const isBanner = useNeedsBoard({ table });
  useLayoutEffect(() => playNotes(TUNES[moment.kind]), []);
  if (!board) return null;
  const { title, detail } = describeMoment(table, moment);
  const Scene = SCENES[moment.kind];
  const style = {
    "--x": `${board.x + board.width / 2}px`,
    "--y": `${board.y + board.height / 2}px`,
    "--size": `${Math.min(board.width, board.height)}px`,
  };
  return (
    <>
      <div
        class={classes(`moment seat-${moment.seats[0] ?? 0}`, isBanner && "banner")}
        data-moment={moment.kind}
        style={style}
      >
        <svg class="scene" viewBox="0 0 120 76" aria-hidden="true">
          <Scene table={table} moment={moment} />
        </svg>
        <p>
          <strong>{title}</strong> <span>{detail}</span>
        </p>
      </div>
      {moment.kind === "win" && <Confetti />}
    </>
  );
}

/** True from when the player has something to read or do in the middle of the board. */
function useNeedsBoard({ table }: AtTable): boolean {
  const { dice, card } = table.animator;
  const [diceBefore] = useState(dice.value);
  const needs = useRef(false);
  needs.current ||=
    (table.asked && table.view.prompt?.kind !== "roll") ||
    table.picked.value !== undefined ||
    showsUpcoming(table) ||
    chatOpen.value ||
    !!table.game.trades?.isOpen(table) ||
    !!card.value ||
    (dice.value !== diceBefore && dice.value?.value.seat === table.seat);
  return needs.current;
}

function Confetti() {
  return (
    <div class="confetti">
      {Array.from({ length: CONFETTI }, (_, index) => (
        <i
          key={index}
          style={{
            "--index": index,
            "--across": (index * 0.618) % 1,
            "--pace": (index * 0.37) % 1,
          }}
        />
      ))}
    </div>
  );
}
