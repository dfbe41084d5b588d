import { useState } from "preact/hooks";
import { type Refusal, RefusalCode } from "#v1/refusal";
import { describeRefusal, t } from "../i18n/template";
import { useGameNames } from "../matchmaking/game-picker";
import { replayAddress } from "../replay/address";
import { GameInProgress } from "../replay/screen";
import { lastResult } from "../screens/play";
import { startingSeat } from "../table/occupants";
import { Button } from "../ui/button";
import { ExitButton } from "../ui/exit";
import { useFetched } from "../ui/hooks";
import { Layout, MessageScreen } from "../ui/layout";
import { Advice } from "./advice";
import { fetchReviewedGame, mayPass, type ReviewedGame } from "./fetch";
import { ChanceGraph } from "./graph";
import { ShareDialog } from "./share";
import { Tallies } from "./tallies";
import { TurningPoints } from "./turning-points";
import { Verdict } from "./verdict-card";

/** Shown at once on coming back from the replay, so that the browser can restore the scroll. */
let latest: ReviewedGame | undefined;

export function ReviewScreen({ roomId }: { roomId: string }) {
  const [attempt, setAttempt] = useState(0);
  const { value, refusal } = useFetched(
    (signal) => fetchReviewedGame(roomId, signal),
    `${roomId} ${attempt}`,
  );
  latest = value ?? latest;
  const game = value ?? (latest?.review.roomId === roomId ? latest : undefined);
  if (game) return <Review key={roomId} game={game} />;
  if (refusal?.code === RefusalCode.GAME_NOT_OVER) return <GameInProgress roomId={roomId} />;
  if (refusal?.code === RefusalCode.ROOM_GONE || refusal?.code === RefusalCode.MALFORMED)
    return <MessageScreen text={t("review.gone")} />;
  return <NoReview roomId={roomId} refusal={refusal} retry={() => setAttempt(attempt + 1)} />;
}

function Review({ game }: { game: ReviewedGame }) {
  const { review, table } = game;
  const [sharing, setSharing] = useState(false);
  const gameName = useGameNames()(table.board.game);
  const own = startingSeat(table);
  const ranked = table.view.result?.standings.map(({ seat }) => seat) ?? [];
  const first = own || (ranked[0] ?? 1);
  const others = ranked.filter((seat) => seat !== first);
  const share = () => setSharing(true);
  return (
    <Layout class="review">
      <header class="spread">
        <div>
          <h1>{t("review.open")}</h1>
          <p>{t("review.of", { game: gameName, rounds: table.view.round })}</p>
        </div>
        <Button variant="primary" icon="share" onPress={share}>
          {t("share.send")}
        </Button>
      </header>
      {review.customBoard && <p class="review-note">{t("review.custom_board")}</p>}
      {review.unusualCash && <p class="review-note">{t("review.unusual_cash")}</p>}
      <div class="column">
        <section class="paper">
          <h2 class="sr-only">{t("review.verdict")}</h2>
          <Verdict {...game} seat={first} />
        </section>
        <ChanceGraph {...game} lowest={first} />
        <TurningPoints {...game} first={first} />
      </div>
      <div class="column">
        <Advice {...game} seat={own} />
        <section class="paper" aria-labelledby="others">
          <h2 id="others">{t("review.others")}</h2>
          {others.map((seat) => (
            <Verdict key={seat} {...game} seat={seat} folded />
          ))}
        </section>
        <Tallies {...game} first={first} />
      </div>
      <footer class="button-row">
        {lastResult.roomId === review.roomId && (
          <a class="button" href={`/play/${review.roomId}`}>
            {t("result.show")}
          </a>
        )}
        <a class="button" href={replayAddress(review.roomId)}>
          {t("replay.title")}
        </a>
        <ExitButton />
      </footer>
      {sharing && (
        <ShareDialog
          game={game}
          gameName={gameName}
          seat={first}
          onClose={() => setSharing(false)}
        />
      )}
    </Layout>
  );
}

/** The wait, which goes on by itself through a refusal that may pass, or why there is no review. */
function NoReview({
  roomId,
  refusal,
  retry,
}: {
  roomId: string;
  refusal?: Refusal;
  retry(): void;
}) {
  const isWaiting = !refusal || mayPass(refusal);
  return (
    <Layout class="narrow">
      <section class="paper stack centred">
        <div class="stack" role="status">
          <h1 class={isWaiting ? "loading" : ""}>
            {isWaiting ? t("review.waiting") : describeRefusal(refusal)}
          </h1>
          {isWaiting && <p>{t(refusal ? "review.waiting.busy" : "review.waiting.lead")}</p>}
        </div>
        {!isWaiting && refusal.code !== RefusalCode.NO_RESULT && (
          <Button variant="primary" onPress={retry}>
            {t("review.retry")}
          </Button>
        )}
        <a class="button" href={replayAddress(roomId)}>
          {t("replay.title")}
        </a>
      </section>
    </Layout>
  );
}
