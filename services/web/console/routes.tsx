// Maps each URL to its screen.
import { describeRefusal, t } from "#page/i18n/template";
import { Button } from "#page/ui/button";
import { Toast } from "#page/ui/toast";
import { AdminService } from "#v1/admin";
import { ModerationService } from "#v1/moderation";
import { WebhookService } from "#v1/webhooks";
import { signedOut } from "./api";
import { GameScreen } from "./games/game";
import { Games } from "./games/list";
import { LiveRooms } from "./games/live-rooms";
import { Farms } from "./moderation/farms";
import { ReportScreen } from "./moderation/report";
import { Reports } from "./moderation/reports";
import { Sanctions } from "./moderation/sanctions";
import { mayCall, operator, resumeSession, signInRefusal } from "./operator";
import { Overview } from "./overview/screen";
import { Leaderboards } from "./players/leaderboards";
import { Players } from "./players/list";
import { PlayerScreen } from "./players/player";
import { url } from "./router";
import { Announcements } from "./service/announcements";
import { AuditLog } from "./service/audit-log";
import { Operators } from "./service/operators";
import { type Section, Shell } from "./shell";
import { SignIn } from "./sign-in";
import { text } from "./text";
import { Screen } from "./ui/screen";
import { DeliveryScreen } from "./webhooks/deliveries";
import { Webhooks } from "./webhooks/webhooks";

const admin = AdminService.method;
const moderation = ModerationService.method;

/** In the menu's order. A section's title is its `name` in the catalogue. */
const SECTIONS: Section[] = [
  { name: "overview", path: "/", icon: "star", needs: admin.getStats, List: Overview },
  {
    name: "reports",
    path: "/reports",
    icon: "flag",
    needs: moderation.listReports,
    List: Reports,
    Item: ReportScreen,
  },
  { name: "farms", path: "/farms", icon: "swap", needs: moderation.listFarmFlags, List: Farms },
  {
    name: "sanctions",
    path: "/sanctions",
    icon: "muted",
    needs: moderation.listSanctions,
    List: Sanctions,
  },
  {
    name: "players",
    path: "/players",
    icon: "person",
    needs: admin.findPlayers,
    List: Players,
    Item: PlayerScreen,
  },
  {
    name: "games",
    path: "/games",
    icon: "dice",
    needs: admin.findGames,
    List: Games,
    Item: GameScreen,
  },
  { name: "rooms", path: "/rooms", icon: "bolt", needs: admin.listLiveRooms, List: LiveRooms },
  {
    name: "leaderboards",
    path: "/leaderboards",
    icon: "trophy",
    needs: moderation.listLeaderboardLines,
    List: Leaderboards,
  },
  {
    name: "announcements",
    path: "/notice",
    icon: "chat",
    needs: moderation.getAnnouncement,
    List: Announcements,
  },
  {
    name: "webhooks",
    path: "/webhooks",
    icon: "send",
    needs: WebhookService.method.listWebhooks,
    List: Webhooks,
    Item: DeliveryScreen,
  },
  {
    name: "operators",
    path: "/operators",
    icon: "people",
    needs: admin.listCredentials,
    List: Operators,
  },
  { name: "audit", path: "/audit", icon: "list", needs: admin.listAuditEntries, List: AuditLog },
];

export function Console() {
  if (signedOut.value) return <SignIn />;
  if (!operator.value) return <Starting />;
  const [, first = "", id = ""] = url.value.pathname.split("/");
  const section = SECTIONS.find(({ path }) => path === `/${first}`);
  return (
    <>
      <Shell sections={SECTIONS.filter(({ needs }) => mayCall(needs))} current={section}>
        <Route key={url.value.pathname} section={section} id={id} />
      </Shell>
      <Toast />
    </>
  );
}

function Route({ section, id }: { section?: Section; id: string }) {
  if (section && !mayCall(section.needs)) return <Screen title={t("refusal.role_too_low")} />;
  if (section && !id) return <section.List />;
  return section?.Item ? <section.Item id={id} /> : <Screen title={t("not_found")} />;
}

/** Until the service has said whether there is a session. */
function Starting() {
  const refusal = signInRefusal.value;
  return (
    <main class="sign-in">
      <h1 class={refusal ? undefined : "loading"}>
        {refusal ? describeRefusal(refusal) : t("loading")}
      </h1>
      {refusal && <Button onPress={resumeSession}>{text("retry")}</Button>}
    </main>
  );
}
