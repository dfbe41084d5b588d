import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

const MARGIN_PX = 2;

const observer = new ResizeObserver((entries) => {
  const boxes = new Set(entries.map(({ target }) => target.closest(".fitted")));
  for (const box of boxes) {
    const text = box?.firstElementChild;
    if (!box || !(text instanceof HTMLElement)) continue;
    const { paddingLeft, paddingRight } = getComputedStyle(box);
    const room = box.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) - MARGIN_PX;
    text.style.scale = text.offsetWidth > room ? `${room / text.offsetWidth} 1` : "";
  }
});

/** Text on a square. What is too wide is condensed, and keeps its height. */
export function FittedText(props: { class: string; children: ComponentChildren }) {
  const box = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const parts = [box.current, box.current?.firstElementChild].flatMap((part) => part ?? []);
    for (const part of parts) observer.observe(part);
    return () => {
      for (const part of parts) observer.unobserve(part);
    };
  }, []);
  return (
    <span ref={box} class={`fitted ${props.class}`}>
      <span>{props.children}</span>
    </span>
  );
}
