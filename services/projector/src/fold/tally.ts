import type { Fields, Table } from "@turnpike/projections/store";
import type { Write } from "../write.ts";

/** What a batch adds to one table of sums. */
export class Tally<Of extends Table> {
  readonly #table: Of;
  readonly #names: readonly string[];
  readonly #zero: Record<string, number>;
  readonly #entries = new Map<string, { key: object; sums: Record<string, number> }>();

  constructor(table: Of) {
    this.#table = table;
    this.#names = Object.keys(table.values);
    this.#zero = Object.fromEntries(this.#names.map((name) => [name, 0]));
  }

  add(sign: number, key: Fields<Of["key"]>, values: Partial<Fields<Of["values"]>>): void {
    // No column's text holds a NUL.
    const id = Object.values(key).join("\0");
    let entry = this.#entries.get(id);
    if (!entry) {
      entry = { key, sums: { ...this.#zero } };
      this.#entries.set(id, entry);
    }
    const { sums } = entry;
    for (const name in values) sums[name] = (sums[name] ?? 0) + sign * (values[name] as number);
  }

  toWrite(): Write {
    const changed = [...this.#entries.values()].filter(({ sums }) => this.#names.some((name) => sums[name] !== 0));
    return { table: this.#table, rows: changed.map(({ key, sums }) => ({ ...key, ...sums })) };
  }
}
