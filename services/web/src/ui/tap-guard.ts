// Makes a double tap one action, on every control of the page.
//
// - The place of a tap is covered for a moment, so a second tap reaches neither the same control
//   nor whatever has taken its place.
// - A control that has just appeared, changed or moved takes no tap, since nobody has aimed at it.
//
// A control with `data-repeatable`, such as a stepper, takes every tap.

export const DOUBLE_TAP_MS = 500;
/** About the time that it takes to see a change. */
const SETTLE_MS = 300;
const FINGER_PX = 24;
const MOVED_PX = 8;

const TAPPABLE = "button, a, input[type=checkbox], .tappable";
const WATCHED = ".button:not([data-repeatable]), select";

interface Appearance {
  name: string;
  x: number;
  y: number;
}

let appearances = new Map<HTMLElement, Appearance>();
const settleTimers = new WeakMap<HTMLElement, { timer: number; until: number }>();
let lastPress: { control?: Element; at: number; byKey: boolean } = { at: 0, byKey: false };

export function startTapGuard(): void {
  addEventListener("click", onClick, true);
  addEventListener("keydown", onKeyDown, true);
  new MutationObserver(() => {
    if (document.hidden) return;
    for (const control of changedControls()) settle(control, SETTLE_MS);
  }).observe(document.body, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["class", "open", "aria-label"],
  });
  // What the player moves is no surprise, so only its new place is noted.
  for (const type of ["scroll", "resize"]) addEventListener(type, changedControls, true);
}

/** Keeps taps off an element for this long. */
export function settle(element: HTMLElement, ms: number): void {
  const until = performance.now() + ms;
  const running = settleTimers.get(element);
  if (running && running.until > until) return;
  clearTimeout(running?.timer);
  element.toggleAttribute("data-settling", true);
  const timer = setTimeout(() => element.removeAttribute("data-settling"), ms);
  settleTimers.set(element, { timer, until });
}

/** How much longer an Enter could be the second half of a double press. */
export function doublePressLeftMs(): number {
  return lastPress.byKey ? Math.max(0, lastPress.at + DOUBLE_TAP_MS - performance.now()) : 0;
}

function onClick(event: MouseEvent): void {
  const control = guardedControl(event);
  if (!control) return;
  const isRepeat = control === lastPress.control && event.timeStamp - lastPress.at < DOUBLE_TAP_MS;
  if ((isRepeat && !control.matches(".tappable")) || control.closest("dialog[data-settling]")) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  lastPress = { control, at: event.timeStamp, byKey: event.detail === 0 };
  if (control.matches(".button")) settle(control, DOUBLE_TAP_MS);
  if (!lastPress.byKey) cover(control, event);
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.repeat && event.key === "Enter" && guardedControl(event)) event.preventDefault();
}

function guardedControl({ target }: Event): HTMLElement | undefined {
  const control = target instanceof Element ? target.closest<HTMLElement>(TAPPABLE) : null;
  return control && !control.hasAttribute("data-repeatable") ? control : undefined;
}

/** Covers the control, and a finger's width around the tap. On a map, only the latter. */
function cover(control: HTMLElement, { clientX: x, clientY: y }: MouseEvent): void {
  const box = control.matches(".tappable") ? new DOMRect(x, y) : control.getBoundingClientRect();
  const [left, top] = [Math.min(box.left, x - FINGER_PX), Math.min(box.top, y - FINGER_PX)];
  const element = document.createElement("div");
  element.className = "tap-cover";
  Object.assign(element.style, {
    left: `${left}px`,
    top: `${top}px`,
    width: `${Math.max(box.right, x + FINGER_PX) - left}px`,
    height: `${Math.max(box.bottom, y + FINGER_PX) - top}px`,
  });
  // Keeps the focus where it is.
  element.onmousedown = (event) => event.preventDefault();
  document.body.append(element);
  setTimeout(() => element.remove(), DOUBLE_TAP_MS);
}

/** The controls that have appeared, changed or moved since the last call. */
function changedControls(): HTMLElement[] {
  const before = appearances;
  const shown = [...document.querySelectorAll<HTMLElement>(WATCHED)].filter((c) => c.offsetWidth);
  appearances = new Map(shown.map((control) => [control, appearanceOf(control)]));
  return [...appearances].flatMap(([control, { name, x, y }]) => {
    const was = before.get(control);
    return was?.name === name && Math.hypot(was.x - x, was.y - y) < MOVED_PX ? [] : control;
  });
}

/** The centre is by layout, which neither scrolling nor an animation changes. */
function appearanceOf(control: HTMLElement): Appearance {
  let [x, y] = [control.offsetWidth / 2, control.offsetHeight / 2];
  for (let box: Element | null = control; box instanceof HTMLElement; box = box.offsetParent) {
    x += box.offsetLeft;
    y += box.offsetTop;
  }
  return { name: `${control.getAttribute("aria-label")} ${steadyText(control)}`, x, y };
}

/** Leaves out counters and clocks, which do not change what a control does. */
function steadyText(node: Node): string {
  if (!(node instanceof Element)) return node.textContent ?? "";
  return node.matches(".badge, [role=timer]") ? "" : [...node.childNodes].map(steadyText).join("");
}
