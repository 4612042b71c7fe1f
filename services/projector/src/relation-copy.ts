import type { Address } from "@turnpike/nats";
import { type Schema, type Sql, TABLES, type Transaction, withoutSamples } from "@turnpike/projections/store";

/** A table or a partition whose files hold erased rows. */
export interface Relation {
  readonly name: string;
  /** Its count in `erased_from` before it was copied. */
  readonly erasures: number;
  /** For a partition: its table, its bound, and the condition that its rows meet. */
  readonly parent: string | null;
  readonly bound: string | null;
  readonly condition: string | null;
}

export async function relationsToPurge(sql: Sql, schema: Schema): Promise<Relation[]> {
  return sql<Relation[]>`
    select relation as name, erasures, pg_get_expr(relpartbound, own.oid) as bound,
           pg_get_partition_constraintdef(own.oid) as condition,
           (select relname from pg_class where oid = pg_partition_root(own.oid)) as parent
    from ${sql(schema)}.erased_from join pg_class as own on own.oid = to_regclass(${schema} || '.' || relation)`;
}

/** Copies the rows that have not been deleted into new files, in one transaction. */
export async function copyRelation(sql: Sql, schema: Schema, { name, parent, condition }: Relation): Promise<void> {
  const [original, copy] = [`${schema}.${name}`, `${schema}.${name}_copy`];
  const definitions = TABLES.filter((table) => table.name === (parent ?? name));
  const statements = [
    `drop table if exists ${copy}`,
    `create table ${copy} (like ${original} including all)`,
    ...definitions.flatMap((table) => withoutSamples(copy, table)),
    // With this, attaching the copy does not read all its rows while readers are locked out.
    ...(parent ? [`alter table ${copy} add constraint in_partition check (${condition})`] : []),
    `insert into ${copy} select * from ${original}`,
  ];
  await sql.unsafe(statements.join(";\n"));
}

export async function dropCopy(sql: Transaction, schema: Schema, { name }: Relation): Promise<void> {
  await sql.unsafe(`drop table if exists ${schema}.${name}_copy`);
}

/** Brings the copy up to date for the sessions that have changed since it was made, and drops the original for it. */
export async function replaceWithCopy(
  sql: Transaction,
  schema: Schema,
  { name, erasures, parent, bound }: Relation,
  changed: readonly Address[],
): Promise<void> {
  const [original, copy] = [`${schema}.${name}`, `${schema}.${name}_copy`];
  const isChanged = "(tenant, session_id) in (select * from unnest($1::text[], $2::text[]))";
  const sessions = [changed.map(({ tenant }) => tenant), changed.map(({ sessionId }) => sessionId)];
  await sql.unsafe(`delete from ${copy} where ${isChanged}`, sessions);
  await sql.unsafe(`insert into ${copy} select * from ${original} where ${isChanged}`, sessions);
  const attach = [
    `alter table ${schema}.${parent} attach partition ${original} ${bound}`,
    `alter table ${original} drop constraint in_partition`,
  ];
  await sql.unsafe(
    [`drop table ${original}`, `alter table ${copy} rename to ${name}`, ...(parent ? attach : [])].join(";\n"),
  );
  // If the count has risen, the copy holds the rows of a session that was erased since, and is to be copied again.
  await sql`delete from ${sql(schema)}.erased_from where relation = ${name} and erasures = ${erasures}`;
  await sql`update ${sql(schema)}.cursor set leftovers = 'wal' where not exists (select from ${sql(schema)}.erased_from)`;
}
