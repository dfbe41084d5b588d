import type { ComponentChildren } from "preact";
import { t } from "../i18n/template";

interface Props {
  /** The catalogue has its title under `<name>.title` and its paragraphs under `<name>`. */
  name: string;
  values?: object;
  children?: ComponentChildren;
}

/** A part of the rules page. */
export function Chapter({ name, values, children }: Props) {
  return (
    <section class="paper stack chapter">
      <h2>{t(`${name}.title`)}</h2>
      {t(name, values)
        .split("\n")
        .map((paragraph) => (
          <p key={paragraph}>{paragraph}</p>
        ))}
      {children}
    </section>
  );
}
