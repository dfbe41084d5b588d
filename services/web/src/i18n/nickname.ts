import { startLanguage } from "./language";
import { t } from "./template";

/** A name for a new guest to go by until they choose one: "Sleepy Otter". */
export async function randomNickname(): Promise<string> {
  await startLanguage();
  return [t("nickname.moods"), t("nickname.animals")]
    .map((list) => list.split(", "))
    .map((words) => words[Math.floor(Math.random() * words.length)])
    .join(" ");
}
