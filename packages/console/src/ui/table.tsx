import type { ReactNode } from "react";

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ReactNode;
  /** "number" aligns right, "main" takes the spare width, and "minor" is left out on a narrow screen. */
  readonly look?: string;
}

interface TableProps<Row> {
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string | number;
}

export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row>) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className="table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map(({ title, look }) => (
              <th key={title} className={look}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, look, cell }) => (
                <td key={title} className={look}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** A table that is the main content of a page. If it has no rows, the children are shown instead. */
export function Listing<Row>({ children, ...table }: TableProps<Row> & { children: ReactNode }) {
  if (table.rows.length === 0) return children;
  return (
    <div className="card flush">
      <Table {...table} />
    </div>
  );
}
