// A game's chat and trades. Reading them is audited, so each waits for a click.
import type { DescMethod } from "@bufbuild/protobuf";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { money } from "#page/i18n/format";
import { localName } from "#page/i18n/language";
import { t } from "#page/i18n/template";
import { Button } from "#page/ui/button";
import { AdminService, type GameRecord } from "#v1/admin";
import { mayCall } from "../operator";
import { text } from "../text";
import { Loaded, useQuery } from "../ui/query";
import { Panel } from "../ui/screen";
import { OccupantLink } from "../ui/values";
import { ChatLog, type PicksPoint, TimeButton } from "./chat-log";

const { getGameChat, getGameTrades } = AdminService.method;

export function ChatPanel(props: PicksPoint & { roomId: string; lineCount: number }) {
  return (
    <AuditedPanel
      title={t("chat")}
      method={getGameChat}
      size={props.lineCount}
      summary={text("chat.count", { count: props.lineCount })}
      action={text("chat.read")}
    >
      <Chat {...props} />
    </AuditedPanel>
  );
}

export function TradesPanel(props: PicksPoint & { game: GameRecord; tradeCount: number }) {
  if (!props.tradeCount) return null;
  return (
    <AuditedPanel
      title={t("sheet.trades")}
      method={getGameTrades}
      size={props.tradeCount}
      summary={text("trades.count", { count: props.tradeCount })}
      action={text("trades.read")}
    >
      <Trades {...props} />
    </AuditedPanel>
  );
}

interface AuditedPanelProps {
  title: string;
  method: DescMethod;
  /** How many records there are to read. */
  size: number;
  summary: string;
  action: string;
  children: ComponentChildren;
}

function AuditedPanel({ title, method, size, summary, action, children }: AuditedPanelProps) {
  const [open, setOpen] = useState(false);
  const mayOpen = size > 0 && mayCall(method);
  return (
    <Panel
      title={title}
      note={mayOpen && !open ? `${summary} · ${text("audited")}` : summary}
      actions={
        mayOpen && (
          <Button expanded={open} onPress={() => setOpen(!open)}>
            {open ? t("close") : action}
          </Button>
        )
      }
    >
      {open && children}
    </Panel>
  );
}

function Chat({ roomId, onPick }: PicksPoint & { roomId: string }) {
  const query = useQuery(getGameChat, { roomId }, { once: true });
  return <Loaded query={query}>{({ lines }) => <ChatLog lines={lines} onPick={onPick} />}</Loaded>;
}

function Trades({ game, onPick }: PicksPoint & { game: GameRecord }) {
  const query = useQuery(getGameTrades, { roomId: game.roomId }, { once: true });
  const side = (seat: number, cash = 0, squares: number[] = []) => {
    const names = squares.map((square) => localName(query.value?.squares[square]) || `#${square}`);
    const items = [...names, ...(cash ? [money(cash)] : [])].join(", ");
    return (
      <p>
        <OccupantLink occupant={game.seats[seat - 1]?.occupant} />{" "}
        {items ? text("trades.gave", { items }) : text("trades.gave_nothing")}
      </p>
    );
  };
  return (
    <Loaded query={query}>
      {({ trades }) => (
        <ol class="trade-log">
          {trades.map(({ at, number, proposer, receiver, terms }) => (
            <li key={number}>
              <div>
                {side(proposer, terms?.giveCash, terms?.give)}
                {side(receiver, terms?.takeCash, terms?.take)}
              </div>
              <TimeButton number={number} at={at} onPick={onPick} />
            </li>
          ))}
        </ol>
      )}
    </Loaded>
  );
}
