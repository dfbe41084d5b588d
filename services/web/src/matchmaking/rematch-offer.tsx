import { type Lobby, MatchmakingService } from "#v1/matchmaking";
import { bidiIsolate, t } from "../i18n/template";
import { session } from "../net/session";
import { Button } from "../ui/button";
import { occupantName } from "../ui/occupant";
import { useGameNames } from "./game-picker";
import "./matchmaking.css";

const { rematch, declineRematch } = MatchmakingService.method;

/** A bar above every screen, for as long as a rematch waits for the player. */
export function RematchOffer() {
  const place = session.place.value;
  return place?.rematch ? <Offer roomId={place.rematchOf} lobby={place.rematch} /> : null;
}

function Offer({ roomId, lobby }: { roomId: string; lobby: Lobby }) {
  const game = useGameNames()(lobby.rules?.game);
  const names = lobby.members
    .filter(({ occupant }) => occupant?.kind.case === "player")
    .map(({ occupant }) => bidiIsolate(occupantName(occupant)));
  const others = lobby.awaited
    .filter(({ id }) => id !== session.player.value?.id)
    .map(({ nickname }) => bidiIsolate(nickname));
  return (
    <aside class="rematch-offer" aria-label={t("result.rematch")}>
      <p role="status">
        <b>{t("rematch.offer", { names })}</b>
        {t(others.length ? "rematch.waits_for_others" : "rematch.waits_for_you", { game, others })}
      </p>
      <Button onPress={() => session.call(rematch, { roomId })}>{t("rematch.accept")}</Button>
      <Button
        variant="quiet"
        icon="close"
        label={t("rematch.decline")}
        onPress={() => session.call(declineRematch, { roomId })}
      />
    </aside>
  );
}
