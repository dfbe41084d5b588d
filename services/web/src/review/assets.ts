// The review's texts and styles, which come with its code and not with the first load.
import en from "catalogue:en/page_review";
import ko from "catalogue:ko/page_review";
import { addTexts } from "../i18n/language";
import { lazyImport } from "../lazy-import";
import sheet from "./review.lazy.css";

addTexts({ en, ko });

let loading: Promise<unknown> | undefined;

export function loadStyles(): Promise<unknown> {
  loading ??= lazyImport(
    new Promise((onload, onerror) => {
      const href = new URL(sheet, import.meta.url).href;
      const link = document.createElement("link");
      document.head.append(Object.assign(link, { rel: "stylesheet", href, onload, onerror }));
    }),
  );
  return loading;
}
