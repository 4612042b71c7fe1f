import type { Cursor, Schema, Sql } from "@turnpike/projections/store";
import { faultPoint } from "@turnpike/service";
import type { Batch } from "./log-reader.ts";
import { statementsOf, type Write } from "./statements.ts";

/**
 * Stores a batch's rows and its cursor together, or throws if the cursor is no longer `from`. The rows are a function
 * of the log alone, so this is all the fencing that a projector needs when it wakes from a pause.
 */
export async function commitBatch(
  sql: Sql,
  schema: Schema,
  from: Cursor,
  batch: Batch & { readonly needsScrub: boolean },
  writes: Write[],
): Promise<void> {
  // Postgres ends the transaction of a paused projector, which would otherwise block its successor.
  const patienceMs = 2000 + Math.ceil(batch.bytes / 2000);
  const statements = writes.flatMap((one) => statementsOf(schema, one));
  await sql.begin(async (transaction) => {
    const moved = await transaction`
      update ${sql(schema)}.cursor set sequence = ${batch.sequence}
      where build = ${from.build} and sequence = ${from.sequence}
      returning set_config('idle_in_transaction_session_timeout', ${String(patienceMs)}, true)`;
    if (moved.count !== 1) throw new Error("The cursor was moved by another projector, or removed.");
    if (batch.needsScrub) await transaction`update ${sql(schema)}.cursor set leftovers = 'rows'`;
    await Promise.all(
      statements.map(({ text, parameters }) => transaction.unsafe(text, parameters, { prepare: true })),
    );
    faultPoint("projector.before-commit");
  });
  faultPoint("projector.after-commit");
}
