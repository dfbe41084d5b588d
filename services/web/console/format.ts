// Numbers, times and days in the chosen language. A time is in the browser's zone, and names it.
import { language } from "#page/i18n/language";
import { text } from "./text";

export const HOUR_S = 3600;
export const DAY_S = 24 * HOUR_S;
export const NO_VALUE = "–";

export function count(value: number): string {
  return value.toLocaleString(language.value);
}

export function percent(part: number, whole: number): string {
  return whole ? (part / whole).toLocaleString(language.value, { style: "percent" }) : NO_VALUE;
}

export function duration(ms: number): string {
  if (Number.isNaN(ms)) return NO_VALUE;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return text("duration.seconds", { seconds });
  return text("duration.minutes", { minutes: Math.floor(seconds / 60), seconds: seconds % 60 });
}

/** Rounded to whole minutes, hours or days. */
export function period(seconds: number): string {
  const [unit, size] =
    seconds < HOUR_S ? ["minute", 60] : seconds < DAY_S ? ["hour", HOUR_S] : ["day", DAY_S];
  const options = {
    style: "unit",
    unit,
    unitDisplay: unit === "minute" ? "short" : "long",
  } as const;
  return Math.round(seconds / size).toLocaleString(language.value, options);
}

export function dateTime(date: Date): string {
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return timeIn(date, { year, month: "short", day: "numeric" });
}

export function exactTime(date: Date): string {
  return timeIn(date, { month: "short", day: "numeric", second: "2-digit" });
}

export function timeOfDay(date: Date): string {
  return timeIn(date, { second: "2-digit" });
}

/** `day` is as the API writes it: 2026-03-31. */
export function shortDay(day: string): string {
  const options = { month: "short", day: "numeric", timeZone: "UTC" } as const;
  return new Date(day).toLocaleDateString(language.value, options);
}

/** In UTC, as the API writes it. */
export function daysAgo(days: number): string {
  return new Date(Date.now() - days * DAY_S * 1000).toISOString().slice(0, 10);
}

function timeIn(date: Date, options: Intl.DateTimeFormatOptions): string {
  return date.toLocaleString(language.value, {
    ...options,
    hour: "2-digit",
    minute: "2-digit",
    hourCycle: "h23",
    timeZoneName: "short",
  });
}
