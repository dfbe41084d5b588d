import { useRef, useState } from "preact/hooks";
import { Button } from "../ui/button";
import { Frame } from "../ui/frame";
import { t } from "../words/template";
import { loadChecker } from "./buttons";
import type { Checked } from "./checker";
import { HowItWorks, Report } from "./report";

/** Checks a replay file, which never leaves the browser. */
export function CheckFile() {
  const picker = useRef<HTMLInputElement>(null);
  const [opened, setOpened] = useState<{ name: string; checked?: Checked }>();
  const open = async (box: HTMLInputElement) => {
    const file = box.files?.[0];
    if (!file) return;
    // Or picking the same file again, after an edit, would change nothing.
    box.value = "";
    const reading = { name: file.name };
    setOpened(reading);
    const checked = await (await loadChecker()).checkFile(file);
    setOpened((latest) => (latest === reading ? { ...reading, checked } : latest));
  };
  return (
    <Frame class="narrow">
      <section class="paper stack">
        <h1>{t("check.title")}</h1>
        <p class="faint">{t("check.lead")}</p>
        <input ref={picker} type="file" hidden onChange={(event) => open(event.currentTarget)} />
        <Button look="primary" icon="dice" onPress={() => picker.current?.click()}>
          {t("check.open")}
        </Button>
        <div class="stack" role="status">
          {opened && <bdi class="name faint">{opened.name}</bdi>}
          {opened && !opened.checked && <p class="loading">{t("loading")}</p>}
          {opened?.checked && <Report {...opened.checked} />}
        </div>
        <HowItWorks />
      </section>
    </Frame>
  );
}
