import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { t } from "../i18n/template";
import { Button } from "../ui/button";
import { lazyArt } from "../ui/lazy-art";
import { Announcer } from "./announcer";
import { Lessons } from "./lessons";
import { PromptPanel } from "./prompt";
import { ResultView } from "./result";
import { Seats } from "./seats";
import { Sheet } from "./sheet";
import type { Table } from "./table";
import { TopBar } from "./top-bar";
import "./table.css";

const useEffects = lazyArt(() => import("./effects"));

interface Props {
  table: Table;
  /** In place of the prompt, for a table that is not played: a replay's controls, say. */
  controls?(showResult: () => void): ComponentChildren;
  /** The buttons under the result. */
  resultActions?: ComponentChildren;
  /** More buttons for the top bar. */
  tools?: ComponentChildren;
}

/** Any game's table, whatever feeds it. */
export function TableScreen({ table, controls, resultActions, tools }: Props) {
  const [dismissed, setDismissed] = useState(!!controls);
  const effects = useEffects();
  const { result } = table.view;
  const showsResult = result && !dismissed;
  return (
    <div class="table">
      <TopBar table={table}>{tools}</TopBar>
      {showsResult ? (
        <ResultView table={table} result={result} onClose={() => setDismissed(true)}>
          {resultActions}
        </ResultView>
      ) : (
        <main>
          <Seats table={table} />
          <div class="board-area">
            <table.game.Board table={table} />
          </div>
          <section
            class="prompt paper"
            aria-label={t("prompt")}
            data-update={table.shown.value.number}
          >
            {controls?.(() => setDismissed(false)) ?? (
              <PromptPanel table={table}>
                <Button variant="primary" onPress={() => setDismissed(false)}>
                  {t("result.show")}
                </Button>
              </PromptPanel>
            )}
          </section>
          <Sheet table={table} />
          {table.actions && <Lessons table={table} />}
        </main>
      )}
      {effects && <effects.Effects table={table} />}
      <Announcer table={table} />
    </div>
  );
}
