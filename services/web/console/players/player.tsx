import { t } from "#page/i18n/template";
import { AdminService, type PlayerRecord } from "#v1/admin";
import type { Rating } from "#v1/matchmaking";
import { ModerationService } from "#v1/moderation";
import { count } from "../format";
import { GameList } from "../games/list";
import { ReportList } from "../moderation/reports";
import { SanctionButtons } from "../moderation/sanction-buttons";
import { SanctionList, SanctionsInForce } from "../moderation/sanctions";
import { mayCall } from "../operator";
import { addressOf, parameter } from "../router";
import { AuditList } from "../service/audit-log";
import { nameOf, text } from "../text";
import { Loaded, useQuery } from "../ui/query";
import { Facts, Panel, Screen, Tabs } from "../ui/screen";
import { PlayerLink, playerName, playerPath, Time } from "../ui/values";
import { formerNames, PlayerKind } from "./list";
import { PrivacyButtons } from "./privacy";

/** Each is a list that is narrowed to the player. */
const VIEWS = [
  { name: "games", needs: AdminService.method.findGames, List: GameList },
  { name: "sanctions", needs: ModerationService.method.listSanctions, List: SanctionList },
  { name: "reports", needs: ModerationService.method.listReports, List: ReportList },
  { name: "audit", needs: AdminService.method.listAuditEntries, List: AuditList },
];

export function PlayerScreen({ id: playerId }: { id: string }) {
  const query = useQuery(AdminService.method.getPlayerRecord, { playerId });
  const player = query.value?.player;
  return (
    <Screen
      title={player ? playerName(player) : text("player")}
      parent={{ href: "/players", title: text("players") }}
      tags={player && <PlayerKind player={player} />}
      actions={player && !player.deletedAt && <SanctionButtons player={player} />}
    >
      <Loaded query={query}>
        {({ ratings }) =>
          player && (
            <>
              <Summary player={player} ratings={ratings} />
              <SanctionsInForce playerId={playerId} />
              <Views player={player} />
            </>
          )
        }
      </Loaded>
    </Screen>
  );
}

function Summary({ player, ratings }: { player: PlayerRecord; ratings: Rating[] }) {
  return (
    <Panel>
      <Facts
        of={[
          ...ratings.map((rating): [string, string] => [
            text("player.rating", { game: nameOf("game", rating.game) }),
            `${count(rating.points)} · ${t("profile.record", rating)}`,
          ]),
          [text("games"), count(player.games)],
          [text("player.first_seen"), player.firstSeenAt && <Time at={player.firstSeenAt} />],
          [text("player.last_seen"), player.lastSeenAt && <Time at={player.lastSeenAt} />],
          [text("player.deleted"), player.deletedAt && <Time at={player.deletedAt} />],
          [text("player.former_names"), formerNames(player)],
          [
            text("player.linked_to"),
            player.linkedTo && <PlayerLink player={{ id: player.linkedTo }} />,
          ],
          [text("player.id"), <code key="id">{player.id}</code>],
        ]}
      />
    </Panel>
  );
}

function Views({ player }: { player: PlayerRecord }) {
  const views = VIEWS.filter(({ needs }) => mayCall(needs));
  const shown = views.find(({ name }) => name === parameter("view")) ?? views[0];
  return (
    <>
      <div class="toolbar">
        <Tabs
          label={text("player.records")}
          tabs={views.map(({ name }) => [
            text(name),
            addressOf(playerPath(player.id), { view: name }),
            name === shown?.name,
          ])}
        />
        {!player.deletedAt && <PrivacyButtons player={player} />}
      </div>
      {shown && <shown.List filters={{ playerId: player.id }} />}
    </>
  );
}
