import { randomUUID } from "node:crypto";
import { hasState, isMissingDatabase, isMissingTable, type Sql } from "./database.ts";
import { LAYOUT, LIVE, NEXT, type Schema, schemaDefinition } from "./layout.ts";
import { TABLES } from "./tables.ts";

/** A reader that is waiting for the cursor asks here. The active projector answers after its next batch. */
export const HURRY_SUBJECT = "tp.projector.hurry";

/** How far a schema has been filled. */
export interface Cursor {
  /** Tells one filling of a schema from the next. */
  readonly build: string;
  readonly sequence: number;
}

export interface StoredCursor extends Cursor {
  /** Where erased text may still be: in the schema's dead rows, or only in the write-ahead log of its forerunners. */
  readonly leftovers: "rows" | "wal" | "none";
}

const LOCK_TIMED_OUT = "55P03";

/** Undefined unless the schema is whole, has this release's layout, and was filled from this generation of the log. */
export async function readCursor(sql: Sql, schema: Schema, generation: number): Promise<StoredCursor | undefined> {
  const names = TABLES.map(({ name }) => `${schema}.${name}`);
  try {
    const [cursor] = await sql<StoredCursor[]>`
      select build, sequence::float8, leftovers from ${sql(schema)}.cursor
      where layout = ${LAYOUT} and generation = ${generation}
        and not exists (select from unnest(${names}::text[]) as name where to_regclass(name) is null)`;
    return cursor;
  } catch (error) {
    if (isMissingTable(error) || isMissingDatabase(error)) return undefined;
    throw error;
  }
}

/** Replaces the schema with an empty one. */
export async function resetSchema(sql: Sql, schema: Schema, generation: number): Promise<StoredCursor> {
  const build = randomUUID();
  await sql.begin(async (transaction) => {
    await transaction`select pg_advisory_xact_lock(hashtext(${schema}))`;
    await transaction.unsafe(`drop schema if exists ${schema} cascade; ${schemaDefinition(schema)}`);
    await transaction`insert into ${sql(schema)}.cursor values (${LAYOUT}, ${build}, ${generation}, 0, 'wal')`;
  });
  return { build, sequence: 0, leftovers: "wal" };
}

/** The cursor of a rebuild that has been asked for. */
export async function readRebuild(sql: Sql, generation: number): Promise<Cursor | undefined> {
  // Looking first keeps an error out of Postgres's log each time that there is none.
  const found = await sql`select from pg_namespace where nspname = ${NEXT}`;
  return found.length > 0 ? readCursor(sql, NEXT, generation) : undefined;
}

export async function dropRebuild(sql: Sql): Promise<void> {
  await sql`drop schema if exists ${sql(NEXT)} cascade`;
}

/** Puts a rebuilt schema in the place of the live one. False if it has been replaced, or a long query is in the way. */
export async function swapSchemas(sql: Sql, { build }: Cursor): Promise<boolean> {
  try {
    return await sql.begin(async (transaction) => {
      // New readers queue behind the drop while it waits. Autovacuum gives way after a second.
      await transaction`set local lock_timeout = 1500`;
      const found = await transaction`select from ${sql(NEXT)}.cursor where build = ${build} for update`;
      if (found.length === 0) return false;
      await transaction.unsafe(`drop schema if exists ${LIVE} cascade; alter schema ${NEXT} rename to ${LIVE}`);
      return true;
    });
  } catch (error) {
    if (hasState(error, LOCK_TIMED_OUT)) return false;
    throw error;
  }
}
