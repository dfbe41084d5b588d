import { useState } from "preact/hooks";
import type { AtTable } from "../games/game";
import { t } from "../i18n/template";
import { lazyImport } from "../lazy-import";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import type { CheckResult } from "./checker";
import { HowItWorks, Report } from "./report";

export const loadChecker = () => lazyImport(import("./checker"));

/** For a table whose game has ended. */
export function CheckDice({ table }: AtTable) {
  const [checked, setChecked] = useState<CheckResult>();
  const run = async () => setChecked(await (await loadChecker()).checkTable(table));
  return (
    <>
      <Button icon="dice" class="check-dice" onPress={run}>
        {t("check.button")}
      </Button>
      {checked && (
        <Dialog title={t("check.title")} onClose={() => setChecked(undefined)}>
          <Report {...checked} />
          <HowItWorks />
          <SaveReplay table={table} />
        </Dialog>
      )}
    </>
  );
}

export function SaveReplay({ table }: AtTable) {
  return (
    <Button icon="download" onPress={async () => (await loadChecker()).download(table)}>
      {t("replay.save")}
    </Button>
  );
}
