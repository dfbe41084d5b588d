// The console's own texts, from catalogue/. The page's `t` gives those that players read too.
import { hasKey, t } from "#page/i18n/template";

export function text(key: string, values?: object): string {
  return t(`console.${key}`, values);
}

export function hasText(key: string): boolean {
  return hasKey(`console.${key}`);
}

/** The name of a value that the service sends, or the value itself if it is new to the console. */
export function nameOf(kind: string, value: string): string {
  return hasText(`${kind}.${value}`) ? text(`${kind}.${value}`) : value;
}
