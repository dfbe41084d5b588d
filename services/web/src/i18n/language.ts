import { batch, signal } from "@preact/signals";
import type { Name } from "#v1/name";
import { lazyImport } from "../lazy-import";
import { load, save } from "../storage";

export type Language = "ko" | "en";

const CATALOGUES = { ko: () => import("catalogue:ko"), en: () => import("catalogue:en") };

export const language = signal<Language>("en");
export const catalogue = signal<Record<string, string>>({});

let started: Promise<void> | undefined;

async function loadLanguage(chosen: Language): Promise<void> {
  const templates = (await lazyImport(CATALOGUES[chosen]())).default;
  document.documentElement.lang = chosen;
  batch(() => {
    language.value = chosen;
    catalogue.value = templates;
  });
}

/** Loads the language last chosen here, or else the browser's. */
export function startLanguage(): Promise<void> {
  const wanted = [load("language", ""), ...navigator.languages].map((tag) => tag.split("-")[0]);
  started ??= loadLanguage(wanted.find((tag) => tag === "ko" || tag === "en") ?? "en");
  return started;
}

export function switchLanguage(): Promise<void> {
  const other = language.value === "ko" ? "en" : "ko";
  save("language", other);
  return loadLanguage(other);
}

export function localName(name: Name | undefined): string {
  return name?.[language.value] ?? "";
}
