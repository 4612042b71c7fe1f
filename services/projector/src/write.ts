import type { Cursor, RowOf, Schema, Sql, Table } from "@turnpike/projections/store";
import { faultPoint } from "@turnpike/service";
import type { Batch } from "./log-reader.ts";

/** One table's part of a batch. */
export interface Write {
  readonly table: Table;
  readonly rows: readonly Record<string, unknown>[];
}

export function write<Of extends Table>(table: Of, rows: readonly RowOf<Of>[]): Write {
  return { table, rows };
}

/**
 * Stores a batch's rows and its cursor together, or throws if the cursor is no longer `from`. The rows are a function
 * of the log alone, so this is all the fencing that a projector needs when it wakes from a pause.
 */
export async function commitBatch(
  sql: Sql,
  schema: Schema,
  from: Cursor,
  batch: Batch,
  writes: Write[],
): Promise<void> {
  // Postgres ends the transaction of a paused projector, which would otherwise block its successor.
  const patienceMs = 2000 + Math.ceil(batch.bytes / 2000);
  await sql.begin(async (transaction) => {
    const moved = await transaction`
      update ${sql(schema)}.cursor set sequence = ${batch.sequence}
      where build = ${from.build} and sequence = ${from.sequence}
      returning set_config('idle_in_transaction_session_timeout', ${String(patienceMs)}, true)`;
    if (moved.count !== 1) throw new Error("The cursor was moved by another projector, or removed.");
    await Promise.all(
      writes
        .filter(({ rows }) => rows.length > 0)
        .map(({ table, rows }) => {
          const columns = Object.keys({ ...table.key, ...table.values }).map((name) => rows.map((row) => row[name]));
          return transaction.unsafe(insertion(schema, table), columns as never[], { prepare: true });
        }),
    );
    faultPoint("projector.before-commit");
  });
  faultPoint("projector.after-commit");
}

/** One statement for any number of rows: each parameter is a column. */
function insertion(schema: Schema, { name, key, values, rewrite }: Table): string {
  const arrays = Object.values({ ...key, ...values }).map((type, index) => `unnest($${index + 1}::${type}[])`);
  const insert = `insert into ${schema}.${name} as old select ${arrays.join(", ")}`;
  if (rewrite === "never") return insert;
  const updates = Object.keys(values).map((column) => `${column} = excluded.${column}`);
  return `${insert} on conflict (${Object.keys(key).join(", ")}) do update set ${updates.join(", ")}`;
}
