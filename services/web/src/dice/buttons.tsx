import { useState } from "preact/hooks";
import type { AtTable } from "../games/game";
import { part } from "../parts";
import { Button } from "../ui/button";
import { Dialog } from "../ui/dialog";
import { t } from "../words/template";
import type { Checked } from "./checker";
import { HowItWorks, Report } from "./report";

export const loadChecker = () => part(import("./checker"));

/** For a table whose game has ended. */
export function CheckDice({ table }: AtTable) {
  const [checked, setChecked] = useState<Checked>();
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
