// What a lobby says of its removed players and of those who come from quick match.
import { useMemo } from "preact/hooks";
import type { GameInfo } from "#v1/games";
import { type Lobby, MatchmakingService } from "#v1/matchmaking";
import { seconds } from "../i18n/format";
import { t } from "../i18n/template";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { useTicking } from "../ui/hooks";
import { withDefaults } from "./options";
import "./matchmaking.css";

const DEFAULT_HOLD_MS = 60000;

/** Only the host is sent them. */
export function RemovedPlayers({ lobby }: { lobby: Lobby }) {
  if (!lobby.removed.length) return null;
  const { readmitPlayer } = MatchmakingService.method;
  return (
    <section class="removed-players">
      <h3>{t("lobby.removed")}</h3>
      <ul>
        {lobby.removed.map(({ id, nickname }) => (
          <li key={id}>
            <bdi class="name">{nickname}</bdi>
            <Button onPress={() => session.call(readmitPlayer, { playerId: id })}>
              {t("lobby.readmit")}
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function QueueNote({ lobby, info }: { lobby: Lobby; info?: GameInfo }) {
  const { rules, startsInMs } = lobby;
  if (startsInMs !== undefined) return <StartCountdown lobby={lobby} />;
  if (!rules?.openToQueue || !info) return null;
  const isStandard =
    (rules.holdMs || DEFAULT_HOLD_MS) === DEFAULT_HOLD_MS &&
    Object.entries(rules.options).every(([name, value]) => withDefaults(info, {})[name] === value);
  return isStandard ? null : <p class="queue-note">{t("lobby.not_standard")}</p>;
}

function StartCountdown({ lobby }: { lobby: Lobby }) {
  useTicking();
  const startsAt = useMemo(() => performance.now() + (lobby.startsInMs ?? 0), [lobby]);
  const count = seconds(startsAt - performance.now());
  return <p class="queue-note">{count ? t("lobby.starts_in", { count }) : t("lobby.starting")}</p>;
}
