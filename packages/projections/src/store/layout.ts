import { hash } from "node:crypto";
import type { Table } from "./table.ts";
import { TABLES } from "./tables.ts";

/** The schema that is normally read, and the one that `turnpike projections rebuild` fills beside it. */
export const LIVE = "projections";
export const NEXT = "projections_next";
export type Schema = typeof LIVE | `projections_${string}`;

/** Raise it when the same log would give other rows. */
const FOLD_VERSION = 3;
/** An erasure rewrites only the partition that held the session. More of them would slow the first start. */
const PARTITIONS = 16;

/** Tables with another layout are not migrated. New ones are filled from the log, and then replace them. */
export const LAYOUT = hash("sha256", JSON.stringify([FOLD_VERSION, schemaDefinition(LIVE)])).slice(0, 16);

/**
 * The schema that this release fills when it cannot use the live one, and that then replaces it. Readers search it
 * first, so their queries must name tables without a schema.
 */
export const STAGING: Schema = `projections_${LAYOUT}`;

export function schemaDefinition(schema: Schema): string {
  return [
    `create schema ${schema}`,
    `create table ${schema}.cursor (layout text, build uuid, generation int8, sequence int8, leftovers text, ahead jsonb)`,
    // The tables and partitions whose files still hold erased rows, and a count that each further erasure raises.
    `create table ${schema}.erased_from (relation name primary key, erasures int4 not null)`,
    ...TABLES.flatMap((table) => tableDefinition(`${schema}.${table.name}`, table)),
  ].join(";\n");
}

/** Keeps ANALYZE from copying samples of a table's text into the catalog, where they would outlast an erasure. */
export function withoutSamples(name: string, { values }: Table): string[] {
  const unsampled = Object.entries(values).filter(([column, type]) => type === "bytea" || column === "name");
  return unsampled.map(([column]) => `alter table ${name} alter ${column} set statistics 0`);
}

function tableDefinition(name: string, table: Table): string[] {
  const { key, values, rewrite, indexes = [], partitioned } = table;
  // Byte order is the fastest to compare, and the same on every server.
  const columns = Object.entries({ ...key, ...values }).map(
    ([column, type]) => `${column} ${type}${type === "text" ? ' collate "C"' : ""} not null`,
  );
  // With room left in its page, a row is updated without touching the indexes.
  const storage = rewrite === "add" ? "with (fillfactor = 70)" : "";
  const partitions = Array.from(
    { length: partitioned ? PARTITIONS : 0 },
    (_, number) =>
      `create table ${name}_${number} partition of ${name} for values with (modulus ${PARTITIONS}, remainder ${number})`,
  );
  const options = partitioned ? "partition by hash (session_id)" : storage;
  return [
    `create table ${name} (${columns.join(", ")}, primary key (${Object.keys(key).join(", ")})) ${options}`,
    ...partitions,
    ...withoutSamples(name, table),
    ...indexes.map((index) => `create index on ${name} ${index}`),
  ];
}
