import { Button } from "#page/ui/button";
import { saveFile } from "#page/ui/save-file";
import { AdminService } from "#v1/admin";
import { call } from "../api";
import { daysAgo } from "../format";
import { parameter } from "../router";
import { text } from "../text";

const DEFAULT_DAYS = 30;

export function chosenDays(): { fromDay: string; toDay: string } {
  return {
    fromDay: parameter("from") || daysAgo(DEFAULT_DAYS - 1),
    toDay: parameter("to") || daysAgo(0),
  };
}

/** Downloads one of ExportCsv's tables, for the chosen days. */
export function CsvButton({ table, label }: { table: string; label?: string }) {
  const save = async () => {
    const { fileName, csv } = await call(AdminService.method.exportCsv, { table, ...chosenDays() });
    saveFile(fileName, new Blob([csv], { type: "text/csv" }));
  };
  return (
    <Button variant={label ? undefined : "quiet"} icon="download" onPress={save}>
      {label ?? text("csv")}
    </Button>
  );
}
