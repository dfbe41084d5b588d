import { bidiIsolate } from "#page/i18n/template";
import { type FarmFlag, ModerationService } from "#v1/moderation";
import { change } from "../api";
import { nameOf, text } from "../text";
import { FormButton } from "../ui/form";
import { MAX_ROWS, Pager, pageOf } from "../ui/pager";
import { Loaded, useQuery } from "../ui/query";
import { Empty, Facts, Panel, Screen, Tag } from "../ui/screen";
import { GameLink, PlayerLink, playerName, Time } from "../ui/values";
import { SanctionButtons } from "./sanction-buttons";
import { TradeFlags } from "./trade-flags";

const { dismissFarmFlag, listFarmFlags } = ModerationService.method;

export function Farms() {
  const query = useQuery(listFarmFlags, { limit: MAX_ROWS });
  return (
    <Screen title={text("farms")} lead={text("farms.lead")}>
      <Loaded query={query}>
        {({ flags, tradeFlags }) => {
          const { rows, next } = pageOf(flags);
          const trades = pageOf(tradeFlags);
          return (
            <>
              {!rows.length && !trades.rows.length && (
                <Panel>
                  <Empty>{text("farms.empty")}</Empty>
                </Panel>
              )}
              {rows.map((flag) => (
                <Flag key={flag.player?.id} flag={flag} />
              ))}
              {trades.rows.length > 0 && <TradeFlags flags={trades.rows} />}
              <Pager next={next || trades.next} />
            </>
          );
        }}
      </Loaded>
    </Screen>
  );
}

function Flag({ flag }: { flag: FarmFlag }) {
  const { player = { id: "" } } = flag;
  const opponents = (
    <div class="inline-list">
      {flag.opponents.map((opponent) => (
        <PlayerLink key={opponent.id} player={opponent} />
      ))}
    </div>
  );
  const games = (
    <div class="inline-list">
      {flag.roomIds.map((roomId) => (
        <GameLink key={roomId} roomId={roomId} />
      ))}
    </div>
  );
  return (
    <Panel>
      <div class="toolbar">
        <div class="stack">
          <h2>
            <PlayerLink player={player} />
          </h2>
          <div class="chips">
            {flag.signs.map((sign) => (
              <Tag key={sign} tone="caution">
                {nameOf("farms.sign", sign)}
              </Tag>
            ))}
          </div>
        </div>
        <div class="chips">
          <SanctionButtons player={player} />
          <FormButton
            action={text("farms.dismiss")}
            title={text("farms.dismiss.question", { name: bidiIsolate(playerName(player)) })}
            effect={text("farms.dismiss.effect")}
            onSubmit={() => change(dismissFarmFlag, { playerId: player.id })}
          />
        </div>
      </div>
      <Facts
        of={[
          [text("farms.wins"), text("farms.wins.of", flag)],
          [text("farms.last_game"), flag.lastGameAt && <Time at={flag.lastGameAt} />],
          [text("farms.opponents"), opponents],
          [text("games"), games],
        ]}
      />
    </Panel>
  );
}
