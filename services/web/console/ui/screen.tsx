// The parts of which every screen is laid out.
import type { ComponentChildren } from "preact";
import { useEffect, useId } from "preact/hooks";
import { classes } from "#page/ui/button";
import { Icon } from "#page/ui/icon";
import { text } from "../text";

interface ScreenProps {
  title: string;
  /** A sentence on what the screen is for. */
  lead?: string;
  /** The list that it belongs to. */
  parent?: { href: string; title: string };
  tags?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function Screen({ title, lead, parent, tags, actions, children }: ScreenProps) {
  useTitle(title);
  return (
    <>
      <header class="screen-header">
        <div>
          {parent && (
            <a class="parent-link" href={parent.href}>
              <Icon name="left" />
              {parent.title}
            </a>
          )}
          <div class="chips">
            <h1>
              <bdi>{title}</bdi>
            </h1>
            {tags}
          </div>
          {lead && <p class="muted-text">{lead}</p>}
        </div>
        {actions && <div class="chips">{actions}</div>}
      </header>
      {children}
    </>
  );
}

export function useTitle(title: string): void {
  const whole = `${title} · ${text("title")}`;
  useEffect(() => {
    document.title = whole;
  }, [whole]);
}

interface PanelProps {
  title?: string;
  note?: string;
  actions?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Panel({ title, note, actions, children, ...props }: PanelProps) {
  const titleId = useId();
  return (
    <section class={classes("panel", props.class)} aria-labelledby={title && titleId}>
      {title && (
        <header>
          <div>
            <h2 id={titleId}>{title}</h2>
            {note && <p class="muted-text">{note}</p>}
          </div>
          {actions}
        </header>
      )}
      {children}
    </section>
  );
}

/** Labelled values. Those that are empty are left out. */
export function Facts(props: { of: [string, ComponentChildren][]; class?: string }) {
  return (
    <dl class={props.class ?? "record-facts"}>
      {props.of
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export type Tone = "good" | "bad" | "caution" | "info";

export function Tag({ tone, children }: { tone?: Tone | false; children: ComponentChildren }) {
  return <span class={classes("tag", tone)}>{children}</span>;
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

/** Links to the views of one screen. */
export function Tabs(props: { label: string; tabs: [string, string, boolean][] }) {
  return (
    <nav class="tabs" aria-label={props.label}>
      {props.tabs.map(([title, href, isCurrent]) => (
        <a key={href} href={href} aria-current={isCurrent}>
          {title}
        </a>
      ))}
    </nav>
  );
}
