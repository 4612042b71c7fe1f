import { hash } from "node:crypto";
import type { Table } from "./table.ts";
import { TABLES } from "./tables.ts";

/** The schema that is read, and the one that a rebuild fills. */
export const LIVE = "projections";
export const NEXT = "projections_next";
export type Schema = typeof LIVE | typeof NEXT;

/** Raise it when the same log would give other rows. */
const FOLD_VERSION = 1;

/** Tables with another layout are not migrated: they are dropped and filled again. */
export const LAYOUT = hash("sha256", JSON.stringify([FOLD_VERSION, schemaDefinition(LIVE)])).slice(0, 16);

export function schemaDefinition(schema: Schema): string {
  return [
    `create schema ${schema}`,
    `create table ${schema}.cursor (layout text, build uuid, generation int8, sequence int8, leftovers text)`,
    ...TABLES.flatMap((table) => tableDefinition(`${schema}.${table.name}`, table)),
  ].join(";\n");
}

function tableDefinition(name: string, { key, values, rewrite, indexes = [] }: Table): string[] {
  // Byte order is the fastest to compare, and the same on every server.
  const columns = Object.entries({ ...key, ...values }).map(
    ([column, type]) => `${column} ${type}${type === "text" ? ' collate "C"' : ""} not null`,
  );
  // With room left in its page, a row is updated without touching the indexes.
  const storage = rewrite === "add" ? "with (fillfactor = 70)" : "";
  // ANALYZE copies sample values into the catalog, where they would outlast an erasure.
  const unsampled = Object.entries(values).filter(([column, type]) => type === "bytea" || column === "name");
  return [
    `create table ${name} (${columns.join(", ")}, primary key (${Object.keys(key).join(", ")})) ${storage}`,
    ...unsampled.map(([column]) => `alter table ${name} alter ${column} set statistics 0`),
    ...indexes.map((index) => `create index on ${name} ${index}`),
  ];
}
