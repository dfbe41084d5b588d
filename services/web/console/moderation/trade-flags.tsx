import { ModerationService, type TradeFlag } from "#v1/moderation";
import type { Occupant } from "#v1/table";
import { change } from "../api";
import { count } from "../format";
import { text } from "../text";
import { DataTable } from "../ui/data-table";
import { FormButton } from "../ui/form";
import { Panel } from "../ui/screen";
import { GameLink, OccupantLink, Time } from "../ui/values";

export function TradeFlags({ flags }: { flags: TradeFlag[] }) {
  return (
    <Panel title={text("trade_flags")} note={text("trade_flags.note")}>
      <DataTable
        rows={flags}
        keyOf={({ roomId }) => roomId}
        columns={[
          {
            title: text("game"),
            cell: ({ roomId, update }) => <GameLink roomId={roomId} update={update} />,
          },
          { title: text("game.ended"), cell: ({ endedAt }) => <Time at={endedAt} /> },
          {
            title: text("trade_flags.giver"),
            cell: ({ giver, fall }) => <Party occupant={giver} sign="−" chance={fall} />,
          },
          {
            title: text("trade_flags.taker"),
            cell: ({ taker, rise }) => <Party occupant={taker} sign="+" chance={rise} />,
          },
          { title: text("trade_flags.count"), kind: "number", cell: ({ trades }) => count(trades) },
          {
            title: text("actions"),
            kind: "actions",
            cell: ({ roomId }) => (
              <FormButton
                action={text("farms.dismiss")}
                title={text("trade_flags.dismiss.question")}
                effect={text("trade_flags.dismiss.effect")}
                onSubmit={() => change(ModerationService.method.dismissTradeFlag, { roomId })}
              />
            ),
          },
        ]}
      />
    </Panel>
  );
}

function Party({ occupant, sign, chance }: { occupant?: Occupant; sign: string; chance: number }) {
  return (
    <div class="chips">
      <OccupantLink occupant={occupant} />
      <b>{text("trade_flags.points", { points: sign + Math.round(100 * chance) })}</b>
    </div>
  );
}
