// Shows the lessons of tips.ts. Against bots they pause the game; with people they leave it usable.
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { AtTable } from "../games/game";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { Icon, type IconName } from "../ui/icon";
import { isPaused, usePause } from "./pause";
import { currentTip, describeTip, dismissTip, isDue, markSeen, nextTip, setTipsOn } from "./tips";
import "./lessons.css";

const STEP_ICONS: IconName[] = ["dice", "plus", "wallet"];
/** For a tip that neither pauses the game nor goes with a prompt. */
const TIP_MS = 15000;

export function Lessons({ table }: AtTable) {
  const showsGoal = isDue(table, "goal");
  const tip = currentTip.value;
  const paused = isPaused(table);
  const promptId = table.view.prompt?.id;
  usePause(table, showsGoal || !!tip);
  useLayoutEffect(() => {
    if (tip?.prompt && tip.prompt !== promptId) dismissTip(table);
    else if (!tip && !showsGoal) currentTip.value = nextTip(table);
  }, [table.shown.value, table.asked, tip, showsGoal]);
  useEffect(() => {
    if (!tip || tip.prompt || paused) return;
    const timer = setTimeout(() => dismissTip(table), TIP_MS);
    return () => clearTimeout(timer);
  }, [tip, paused]);
  useLayoutEffect(
    () => () => {
      currentTip.value = undefined;
    },
    [],
  );
  // With people the game goes on, and the player's first answer needs the board.
  const hasAnswered = !!table.actions?.pending.value.some(({ prompt }) => prompt);
  const needsBoard = hasAnswered || (table.asked && table.view.prompt?.kind !== "roll" && !paused);
  useEffect(() => {
    if (showsGoal && needsBoard) markSeen(table, "goal");
  }, [needsBoard]);
  if (showsGoal) return <HowToWin table={table} />;
  return tip && !paused ? (
    <aside class="tip paper" aria-label={t("tip")}>
      <p role="status">{describeTip(table, tip)}</p>
      <Button variant="quiet" class="tips-off" onPress={() => setTipsOn(false)}>
        {t("tips.off")}
      </Button>
      <Button
        variant="quiet"
        icon="check"
        label={t("tip.done")}
        onPress={() => dismissTip(table)}
      />
    </aside>
  ) : null;
}

function HowToWin({ table }: AtTable) {
  const { game } = table.board;
  const minutes = (table.view.setup?.lastRoundMs ?? 0) / 60000;
  const steps = t(`tip.${game}.goal`).split("\n");
  return (
    <section class="how-to-win paper" aria-labelledby="how-to-win">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it. */}
      <div tabIndex={0}>
        <h2 id="how-to-win">
          <Icon name="crown" />
          {t("tip.how_to_win")}
        </h2>
        <p class="goal">{table.game.goal?.(table) ?? t("tip.goal", { minutes })}</p>
        <ol>
          {steps.map((step, index) => (
            <li key={step}>
              <Icon name={STEP_ICONS[index] ?? "check"} />
              {step}
            </li>
          ))}
        </ol>
      </div>
      {!isPaused(table) && (
        <LessonButtons done="tip.start" onDone={() => markSeen(table, "goal")} />
      )}
    </section>
  );
}

/** The lesson's part of the prompt's place, while it pauses the game. */
export function PausingLesson({ table }: AtTable) {
  const tip = currentTip.value;
  return tip ? (
    <>
      <p class="lesson" role="status">
        <Icon name="bulb" />
        {describeTip(table, tip)}
      </p>
      <LessonButtons done="tip.done" onDone={() => dismissTip(table)} />
    </>
  ) : (
    <>
      <p class="notice">{t("pause.reading")}</p>
      <LessonButtons done="tip.start" onDone={() => markSeen(table, "goal")} />
    </>
  );
}

function LessonButtons({ done, onDone }: { done: string; onDone(): void }) {
  return (
    <div class="answers">
      <Button variant="primary" onPress={onDone}>
        {t(done)}
      </Button>
      <Button onPress={() => setTipsOn(false)}>{t("tips.off")}</Button>
    </div>
  );
}
