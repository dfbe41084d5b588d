import { useLayoutEffect, useRef } from "preact/hooks";

const LEAST = { width: 250, height: 170 };

/**
 * Keeps a fixed panel over the element that `findAnchor` gives, if any, and above the on-screen
 * keyboard. The panel's style gets the box and the visible part of the page as variables.
 */
export function useAnchor(findAnchor: () => Element | null) {
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const viewport = visualViewport;
    if (!viewport) return;
    const set = (name: string, px: number) => panel.current?.style.setProperty(name, `${px}px`);
    let observed: Element | undefined;
    const fit = () => {
      set("--viewport-top", viewport.offsetTop);
      set("--viewport-height", viewport.height);
      const anchor = panel.current && findAnchor();
      panel.current?.toggleAttribute("data-anchored", !!anchor);
      if (!anchor) return;
      if (anchor !== observed) observer.observe(anchor);
      observed = anchor;
      const box = anchor.getBoundingClientRect();
      const width = Math.max(box.width, LEAST.width);
      const bottom = Math.min(
        Math.max(box.bottom, viewport.offsetTop + LEAST.height),
        viewport.offsetTop + viewport.height,
      );
      const top = Math.max(viewport.offsetTop, Math.min(box.top, bottom - LEAST.height));
      set("--left", box.left - (width - box.width) / 2);
      set("--top", top);
      set("--width", width);
      set("--height", bottom - top);
    };
    const observer = new ResizeObserver(() => requestAnimationFrame(fit));
    fit();
    viewport.addEventListener("resize", fit);
    viewport.addEventListener("scroll", fit);
    return () => {
      observer.disconnect();
      viewport.removeEventListener("resize", fit);
      viewport.removeEventListener("scroll", fit);
    };
  }, []);
  return panel;
}
