import { randomUUID } from "node:crypto";
import { hasState, isMissingDatabase, isMissingTable, type Sql, type Transaction } from "./database.ts";
import { LAYOUT, LIVE, NEXT, type Schema, schemaDefinition } from "./layout.ts";
import { TABLES } from "./tables.ts";

/**
 * A waiting reader asks here, with the text `<scope key> <sequence>` if it needs the commits of one tenant or session.
 * The active projector answers after its next batch.
 */
export const CATCH_UP_SUBJECT = "tp.projector.hurry";

/** How far a schema has been filled. */
export interface ProjectionCursor {
  /** Tells one filling of a schema from the next. */
  readonly build: string;
  /** The tables hold every commit up to this one. */
  readonly sequence: number;
  /** The tenants and sessions that have been projected further than that, and how far, by `scopeKey`. */
  readonly ahead: Readonly<Record<string, number>>;
}

export interface StoredCursor extends ProjectionCursor {
  /** Where erased text may still be: in the tables that `erased_from` lists, or only in the write-ahead log. */
  readonly leftovers: "rows" | "wal" | "none";
}

const LOCK_TIMED_OUT = "55P03";

/** The sequence up to which the tables hold every commit under a `scopeKey`. */
export function projectedUpTo({ sequence, ahead }: ProjectionCursor, key: string): number {
  return Math.max(sequence, ahead[key] ?? 0, ahead[`${key.slice(0, key.indexOf("."))}.*`] ?? 0);
}

/**
 * Undefined unless the schema is whole, has this release's layout, and was filled from this generation of the log.
 * Without a schema, it reads the one that the connection's search path leads to.
 */
export async function readCursor(
  sql: Sql,
  schema: Schema | undefined,
  generation: number,
): Promise<StoredCursor | undefined> {
  const prefix = schema ? `${schema}.` : "";
  const names = ["erased_from", ...TABLES.map(({ name }) => name)].map((name) => prefix + name);
  try {
    const [cursor] = await sql<StoredCursor[]>`
      select build, sequence::float8, ahead, leftovers from ${sql(`${prefix}cursor`)}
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
    await transaction`insert into ${sql(schema)}.cursor values (${LAYOUT}, ${build}, ${generation}, 0, 'wal', '{}')`;
  });
  return { build, sequence: 0, ahead: {}, leftovers: "wal" };
}

/** The names of the schemas that stand beside the live one. */
export async function sideSchemas(sql: Sql): Promise<Schema[]> {
  const rows = await sql<{ nspname: Schema }[]>`
    select nspname from pg_namespace where nspname = ${NEXT} or nspname ~ '^projections_[0-9a-f]{16}$'`;
  return rows.map(({ nspname }) => nspname);
}

/** The cursor of a rebuild that has been asked for. */
export async function readRebuild(sql: Sql, generation: number): Promise<ProjectionCursor | undefined> {
  // Looking first keeps an error out of Postgres's log each time that there is none.
  return (await sideSchemas(sql)).includes(NEXT) ? readCursor(sql, NEXT, generation) : undefined;
}

/** Puts a filled schema in the place of the live one. False if it has been replaced, or a long query is in the way. */
export function swapSchemas(sql: Sql, schema: Schema, { build }: ProjectionCursor): Promise<boolean> {
  return withBriefLocks(sql, async (transaction) => {
    const found = await transaction`select from ${sql(schema)}.cursor where build = ${build} for update`;
    if (found.length === 0) return false;
    // A rebuild of the tables that are being replaced is as outdated as they are, and may hold erased text.
    const dropped = schema === NEXT ? [LIVE] : [LIVE, NEXT];
    await transaction.unsafe(`drop schema if exists ${dropped} cascade; alter schema ${schema} rename to ${LIVE}`);
    return true;
  });
}

/** Runs a transaction that locks readers out. It gives false, and changes nothing, if a long query is in the way. */
export async function withBriefLocks(sql: Sql, work: (transaction: Transaction) => Promise<boolean>): Promise<boolean> {
  try {
    return await sql.begin(async (transaction) => {
      // New readers queue behind it while it waits. Autovacuum gives way after a second.
      await transaction`set local lock_timeout = 1500`;
      return work(transaction);
    });
  } catch (error) {
    if (hasState(error, LOCK_TIMED_OUT)) return false;
    throw error;
  }
}
