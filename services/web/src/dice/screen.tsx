import { useRef, useState } from "preact/hooks";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { Layout } from "../ui/layout";
import { loadChecker } from "./buttons";
import type { CheckResult } from "./checker";
import { HowItWorks, Report } from "./report";

/** Checks a replay file, which never leaves the browser. */
export function CheckFile() {
  const picker = useRef<HTMLInputElement>(null);
  const [opened, setOpened] = useState<{ name: string; checked?: CheckResult }>();
  const open = async (input: HTMLInputElement) => {
    const file = input.files?.[0];
    if (!file) return;
    // Reset, or picking the same file again would fire no change event.
    input.value = "";
    const reading = { name: file.name };
    setOpened(reading);
    const checked = await (await loadChecker()).checkFile(file);
    setOpened((latest) => (latest === reading ? { ...reading, checked } : latest));
  };
  return (
    <Layout class="narrow">
      <section class="paper stack">
        <h1>{t("check.title")}</h1>
        <p class="muted-text">{t("check.lead")}</p>
        <input ref={picker} type="file" hidden onChange={(event) => open(event.currentTarget)} />
        <Button variant="primary" icon="dice" onPress={() => picker.current?.click()}>
          {t("check.open")}
        </Button>
        <div class="stack" role="status">
          {opened && <bdi class="name muted-text">{opened.name}</bdi>}
          {opened && !opened.checked && <p class="loading">{t("loading")}</p>}
          {opened?.checked && <Report {...opened.checked} />}
        </div>
        <HowItWorks />
      </section>
    </Layout>
  );
}
