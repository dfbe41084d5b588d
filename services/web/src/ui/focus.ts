// Keeps the keyboard's focus on the next thing to do.
import { doublePressLeftMs } from "./tap-guard";

const REGIONS = "section, dialog, main";
const NEXT = ".button:not(:disabled, .round)";

/**
 * When the focused control goes or is disabled, moves on within its section, or else the section
 * from which its dialog was opened, or else to the prompt.
 */
export function startFocusRecovery(): void {
  let last: { control: HTMLElement; region: HTMLElement | null } | undefined;
  let behindDialog: HTMLElement | null = null;
  addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    last = { control: target, region: target.closest(REGIONS) };
    if (!target.closest("dialog")) behindDialog = last.region;
  });
  new MutationObserver(() => {
    if (!last || document.hidden || isUsable(last.control)) return;
    const { control, region } = last;
    last = undefined;
    if (document.activeElement !== document.body && document.activeElement !== control) return;
    const next = [region, behindDialog].find((it) => it && isUsable(it) && it.querySelector(NEXT));
    if (next) focusWithin(next);
    else focusPrompt();
  }).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["class", "disabled"],
  });
}

export function focusPrompt(): void {
  const prompt = document.querySelector<HTMLElement>(".prompt");
  if (prompt) focusWithin(prompt);
}

/** Focuses the region's first button. The region itself takes the rest of a double press. */
function focusWithin(region: HTMLElement): void {
  const waitMs = doublePressLeftMs();
  const next = waitMs ? null : region.querySelector<HTMLElement>(NEXT);
  if (!next) region.tabIndex = Math.max(-1, region.tabIndex);
  (next ?? region).focus({ preventScroll: true });
  if (waitMs) setTimeout(() => document.activeElement === region && focusWithin(region), waitMs);
}

function isUsable(element: HTMLElement): boolean {
  return element.getClientRects().length > 0 && !element.matches(":disabled");
}
