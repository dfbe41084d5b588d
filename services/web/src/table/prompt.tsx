import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Control, Phase, type Prompt } from "#v1/table";
import type { AtTable } from "../games/game";
import { describeMove } from "../i18n/events";
import { minutes, seconds } from "../i18n/format";
import { hasKey, t } from "../i18n/template";
import { Button, classes } from "../ui/button";
import { focusPrompt } from "../ui/focus";
import { useTicking } from "../ui/hooks";
import { Token } from "../ui/token";
import { noticeOf, onlookerNote } from "./notices";
import { isSolo } from "./occupants";

const URGENT_MS = 5000;

/** The open prompt, or why the player has none. `children` is shown once there is a result. */
export function PromptPanel({ table, children }: AtTable & { children: ComponentChildren }) {
  const { prompt } = table.view;
  const notice = noticeOf(table, children);
  if (notice || !prompt) return <>{notice}</>;
  return table.asked ? (
    <OwnPrompt table={table} prompt={prompt} />
  ) : (
    <OtherPrompt table={table} prompt={prompt} />
  );
}

function OwnPrompt({ table, prompt }: AtTable & { prompt: Prompt }) {
  useLayoutEffect(() => {
    // Enter then answers, unless the player is busy elsewhere on the page.
    const focused = document.activeElement;
    const isIdle = focused?.matches(
      "body, .prompt, .prompt *, .chat-container > [aria-expanded=false]",
    );
    if (isIdle) focusPrompt();
  }, [prompt.id]);
  const defaultKey = `${table.board.game}.default.${prompt.kind}`;
  const byDefault = prompt.defaultMove ? describeMove(prompt.defaultMove, table) : "";
  return (
    <>
      <div class="spread own-prompt">
        <h2>{table.game.question(table)}</h2>
        <Countdowns table={table} prompt={prompt} />
      </div>
      <div key={prompt.id} class="answers" data-prompt={prompt.kind}>
        <table.game.Controls table={table} />
        {isSolo(table.shown.value) && (
          <Button icon="bulb" label={t("hint")} onPress={() => table.actions?.askHint()} />
        )}
      </div>
      <p class="default">
        {table.hinted
          ? t("hint.says", { move: describeMove(table.hinted, table) })
          : t("prompt.default", { move: hasKey(defaultKey) ? t(defaultKey) : byDefault })}
      </p>
    </>
  );
}

function OtherPrompt({ table, prompt }: AtTable & { prompt: Prompt }) {
  const { seats, phase } = table.view;
  const state = seats[prompt.seat - 1];
  const moving = table.animator.moving.value;
  const isHeld = state && state.control !== Control.BOT && !state.connected;
  return (
    <>
      <div class="spread">
        <h2>{prompt.seat === table.seat ? t("turn.yours") : table.say("turn.of", prompt)}</h2>
        {!moving && <Countdowns table={table} prompt={prompt} />}
      </div>
      <div class="others">
        <Token seat={prompt.seat} />
        {phase === Phase.PAUSED ? (
          t(table.view.pauseLeftMs ? "pause.on" : "event.paused")
        ) : isHeld ? (
          <HoldCountdown table={table} leftMs={state.holdLeftMs} />
        ) : moving ? (
          t("turn.moving")
        ) : (
          <Deciding table={table} prompt={prompt} />
        )}
      </div>
      <p class="default">{onlookerNote(table)}</p>
    </>
  );
}

function Deciding({ table, prompt }: AtTable & { prompt: Prompt }) {
  const doing = `${table.board.game}.doing.${prompt.kind}`;
  const { text, facts = [] } = table.game.decision?.(table) ?? {};
  return (
    <div class="deciding">
      <p class="name">{text ?? t(hasKey(doing) ? doing : "turn.thinking")}</p>
      {facts.length > 0 && <p class="facts">{facts.join(" · ")}</p>}
    </div>
  );
}

function HoldCountdown({ table, leftMs }: AtTable & { leftMs: number }) {
  useTicking();
  return <>{t("seat.held", { left: minutes(leftMs - table.wallSinceShown()) })}</>;
}

function Countdowns({ table, prompt }: AtTable & { prompt: Prompt }) {
  useTicking();
  const left = prompt.leftMs - table.sinceShown();
  const turnLeft = Math.max(left, prompt.turnLeftMs - table.sinceShown());
  // Each update carries only the time left, so remember the total for the bar.
  const whole = useRef({ id: 0, ms: 0 });
  if (whole.current.id !== prompt.id) whole.current = { id: prompt.id, ms: Math.max(left, 1) };
  return (
    <div class={classes("countdowns", left < URGENT_MS && "urgent")}>
      <b role="timer" aria-label={t("clock.prompt")}>
        {t("seconds", { count: seconds(left) })}
      </b>
      <span role="timer" aria-label={t("clock.turn")}>
        {t("clock.turn_left", { count: seconds(turnLeft) })}
      </span>
      <i class="time-bar" style={{ "--left": Math.min(1, Math.max(0, left / whole.current.ms)) }} />
    </div>
  );
}
