import { batch, signal } from "@preact/signals";
import type { Name } from "#v1/name";
import { lazyImport } from "../lazy-import";
import { load, save } from "../storage";

export type Language = "ko" | "en";

const CATALOGUES = { ko: () => import("catalogue:ko"), en: () => import("catalogue:en") };

export const language = signal<Language>("en");
export const catalogue = signal<Record<string, string>>({});

let started: Promise<void> | undefined;
let latestChoice: Language | undefined;

async function loadLanguage(chosen: Language): Promise<void> {
  latestChoice = chosen;
  const templates = (await lazyImport(CATALOGUES[chosen]())).default;
  // Until the later choice has loaded, this one is better than no text.
  if (chosen !== latestChoice && Object.keys(catalogue.peek()).length) return;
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

export function chooseLanguage(chosen: Language): Promise<void> {
  save("language", chosen);
  return loadLanguage(chosen);
}

export function switchLanguage(): Promise<void> {
  return chooseLanguage(language.value === "ko" ? "en" : "ko");
}

export function localName(name: Name | undefined): string {
  return name?.[language.value] ?? "";
}
