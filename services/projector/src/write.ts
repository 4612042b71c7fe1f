import type { Columns, Cursor, RowOf, Schema, Sql, Table } from "@turnpike/projections/store";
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
    const statements = writes.flatMap((one) => statementsOf(schema, one));
    await Promise.all(statements.map(({ text, columns }) => transaction.unsafe(text, columns, { prepare: true })));
    faultPoint("projector.before-commit");
  });
  faultPoint("projector.after-commit");
}

/** Each parameter is a whole column, so one statement takes any number of rows. */
function statementsOf(schema: Schema, { table, rows }: Write): { text: string; columns: never[] }[] {
  if (rows.length === 0) return [];
  const { key, values, rewrite } = table;
  const [name, keys, valueNames] = [`${schema}.${table.name}`, Object.keys(key).join(", "), Object.keys(values)];
  const unnested = (of: Columns, from: Write["rows"]) => ({
    select: `select ${Object.values(of).map((type, index) => `unnest($${index + 1}::${type}[])`)}`,
    columns: Object.keys(of).map((column) => from.map((row) => row[column])) as never[],
  });

  const all = unnested({ ...key, ...values }, rows);
  const updates = valueNames.map(
    (column) => `${column} = ${rewrite === "add" ? `old.${column} + ` : ""}excluded.${column}`,
  );
  const onConflict = rewrite === "never" ? "" : `on conflict (${keys}) do update set ${updates}`;
  const insertion = { text: `insert into ${name} as old ${all.select} ${onConflict}`, columns: all.columns };

  // A sum that falls to zero goes, because a log cut into other batches would never have made its row.
  const lowered = rewrite === "add" ? rows.filter((row) => valueNames.some((column) => Number(row[column]) < 0)) : [];
  if (lowered.length === 0) return [insertion];
  const { select, columns } = unnested(key, lowered);
  const isZero = valueNames.map((column) => `${column} = 0`).join(" and ");
  const matches = Object.keys(key).map((column) => `${column} = lowered.${column}`);
  const found = `select (select ctid from ${name} where ${matches.join(" and ")} and ${isZero}) from (${select}) as lowered (${keys})`;
  return [insertion, { text: `delete from ${name} where ctid = any(array(${found}))`, columns }];
}
