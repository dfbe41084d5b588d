import type { ComponentChildren } from "preact";
import { Empty } from "./screen";
import "./data-table.css";

export interface Column<T> {
  title: string;
  cell(row: T): ComponentChildren;
  /** `actions` hides the title from the eye. */
  kind?: "number" | "actions";
}

interface Props<T> {
  rows: T[];
  /** A `false` is left out. */
  columns: (Column<T> | false)[];
  /** Needed where a row holds a dialog, which must not pass to another row as the list changes. */
  keyOf?(row: T): string;
  empty?: string;
}

/** On a narrow window each row becomes a card. */
export function DataTable<T>({ rows, keyOf, empty, ...props }: Props<T>) {
  if (!rows.length) return <Empty>{empty}</Empty>;
  const columns = props.columns.filter((column) => column !== false);
  return (
    <table class="data-table">
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th key={title} scope="col" class={kind}>
              <span class={kind === "actions" ? "sr-only" : undefined}>{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row, index) => (
          <tr key={keyOf?.(row) ?? index}>
            {columns.map(({ title, kind, cell }) => (
              <td key={title} class={kind} data-title={title}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
