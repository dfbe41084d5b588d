import { batch, computed, signal } from "@preact/signals";
import type { Name } from "#v1/name";
import { lazyImport } from "../lazy-import";
import { load, save } from "../storage";

export type Language = "ko" | "en";
type Templates = Record<string, string>;

const CATALOGUES = { ko: () => import("catalogue:ko"), en: () => import("catalogue:en") };

export const language = signal<Language>("en");
const loaded = signal<Templates>({});
const added = signal<Record<Language, Templates>[]>([]);
export const catalogue = computed<Templates>(() =>
  Object.assign({}, loaded.value, ...added.value.map((part) => part[language.value])),
);

let started: Promise<void> | undefined;
let latestChoice: Language | undefined;

async function loadLanguage(chosen: Language): Promise<void> {
  latestChoice = chosen;
  const templates = (await lazyImport(CATALOGUES[chosen]())).default;
  // Until the later choice has loaded, this one is better than no text.
  if (chosen !== latestChoice && Object.keys(loaded.peek()).length) return;
  document.documentElement.lang = chosen;
  batch(() => {
    language.value = chosen;
    loaded.value = templates;
  });
}

/** For a part of the catalogue that comes with the code that uses it. */
export function addTexts(part: Record<Language, Templates>): void {
  added.value = [...added.peek(), part];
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
