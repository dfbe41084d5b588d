import { useEffect, useState } from "preact/hooks";
import type { ChatLine } from "#v1/gateway";
import { bubble, keyOf, textOf } from "../chat/chat";
import type { AtTable } from "../games/game";
import { money } from "../i18n/format";
import "./seat-effects.css";

const EMOTICON_MS = 3000;

/** What appears briefly within a seat's box: money won or lost, and its player's emoticons. */
export function SeatEffects({ table, seat }: AtTable & { seat: number }) {
  const payment = table.animator.payments.items.value.findLast(({ value }) =>
    [value.payer, value.payee].includes(seat),
  );
  const isGain = payment?.value.payee === seat;
  const emoticon = useEmoticon({ table, seat });
  return (
    <span class="seat-effects" aria-hidden="true">
      {payment && (
        <b key={payment.key} class={isGain ? "payment gain" : "payment loss"}>
          {isGain ? `+${money(payment.value.amount)}` : money(-payment.value.amount)}
        </b>
      )}
      {emoticon && (
        <span key={keyOf(emoticon)} class="seat-emoticon">
          {textOf(emoticon.say).split(" ")[0]}
        </span>
      )}
    </span>
  );
}

/** The seat's latest emoticon, which outlasts the lines that others send after it. */
function useEmoticon({ table, seat }: AtTable & { seat: number }): ChatLine | undefined {
  const [shown, setShown] = useState<ChatLine>();
  const line = bubble.value;
  useEffect(() => {
    const occupant = table.occupants[seat - 1]?.kind;
    const isSender = occupant?.case === "player" && occupant.value.id === line?.player?.id;
    if (table.actions && isSender && line?.say?.kind.case === "emoticon") setShown(line);
  }, [line]);
  useEffect(() => {
    const timer = setTimeout(() => setShown(undefined), EMOTICON_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return shown;
}
