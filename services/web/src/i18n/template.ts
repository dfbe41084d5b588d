// Fills the catalogue's templates, such as "{seat:seat} paid {amount:money}".
import type { Board } from "#v1/games";
import { type Refusal, RefusalCode } from "#v1/refusal";
import type { Event } from "#v1/table";
import { money } from "./format";
import { catalogue, localName } from "./language";

/** What a table adds to the catalogue: who sits where, and the names on its board. */
export interface Scope {
  board: Board;
  seatName(seat: number): string;
  /** What follows an event's sentence. */
  eventDetail?(event: Event): string;
}

export function hasKey(key: string): boolean {
  return key in catalogue.value;
}

/** The sentence under `key`. `values` is a plain object or a protobuf message. */
export function t(key: string, values: object = {}, scope?: Scope): string {
  const template = catalogue.value[key] ?? key;
  return template.replace(/\{([\w.]+)(?::([\w.]+))?\}/g, (_, field: string, format?: string) =>
    [readField(values, field)]
      .flat()
      .map((value) => formatValue(value, format, scope))
      .join(", "),
  );
}

export function describeRefusal(refusal: Refusal, scope?: Scope): string {
  const key = `refusal.${RefusalCode[refusal.code]?.toLowerCase()}`;
  const { limit, reason } = refusal.arguments;
  const found = [`${key}.${limit ?? reason}`, key].find(hasKey);
  return t(found ?? "refusal.unspecified", refusal.arguments, scope);
}

/** A oneof's case as the protos and the catalogue spell it. */
export function snakeCase(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** Keeps a right-to-left nickname from reordering the text around it. */
export function bidiIsolate(text: string): string {
  return `\u2068${text}\u2069`;
}

function readField(values: object, field: string): unknown {
  let value: unknown = values;
  for (const name of field.split(".")) {
    const fields = (value ?? {}) as Record<string, unknown>;
    value = fields[name] ?? fields[name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())];
  }
  return value ?? "";
}

function formatValue(value: unknown, format: string | undefined, scope: Scope | undefined): string {
  if (!format) return String(value);
  if (format === "money") return money(Number(value));
  if (format === "seat") {
    if (!Number(value)) return t("bank");
    return scope?.seatName(Number(value)) ?? `P${value}`;
  }
  const key = `${format}.${value}`;
  return localName(scope?.board.names[key]) || (catalogue.value[key] ?? String(value));
}
