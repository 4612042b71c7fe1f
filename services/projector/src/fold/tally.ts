import type { RowFields, Table } from "@turnpike/projections/store";
import type { Write } from "../statements.ts";

/** What a batch adds to one table of sums. */
export class Tally<Of extends Table> {
  readonly #table: Of;
  readonly #names: readonly string[];
  readonly #zero: Record<string, number>;
  readonly #rows = new Map<string, Record<string, number>>();

  constructor(table: Of) {
    this.#table = table;
    this.#names = Object.keys(table.values);
    this.#zero = Object.fromEntries(this.#names.map((name) => [name, 0]));
  }

  /** The key's sums, to add to. */
  at(key: RowFields<Of["key"]>): RowFields<Of["values"]> {
    // No column's text holds a NUL.
    const id = Object.values(key).join("\0");
    let row = this.#rows.get(id);
    if (!row) {
      row = Object.assign({}, key, this.#zero);
      this.#rows.set(id, row);
    }
    return row as RowFields<Of["values"]>;
  }

  /** The same sums for a table whose key is a part of this one's. */
  rolledUp<Coarser extends Table>(table: Coarser): Tally<Coarser> {
    const coarser = new Tally(table);
    const columns = Object.keys(table.key);
    for (const row of this.#rows.values()) {
      const key: Record<string, unknown> = {};
      for (const column of columns) key[column] = row[column];
      const sums = coarser.at(key as RowFields<Coarser["key"]>) as Record<string, number>;
      for (const name of this.#names) sums[name] = (sums[name] ?? 0) + (row[name] ?? 0);
    }
    return coarser;
  }

  toWrite(): Write {
    const rows = [...this.#rows.values()].filter((row) => this.#names.some((name) => row[name] !== 0));
    return { table: this.#table, rows };
  }
}
