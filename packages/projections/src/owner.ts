import { columnText, type Sql } from "./store/index.ts";

/** Whose sessions a list may show: a tenant's, or only those of one of its callers. */
export interface Reach {
  readonly tenant: string;
  readonly owner?: string | undefined;
}

/** A condition on `sessions` itself, to follow another. It is empty for a whole tenant. */
export function andOwner(sql: Sql, { owner }: Reach) {
  return owner === undefined ? sql`` : sql`and owner = ${columnText(owner)}`;
}

/** A condition for another table, given the name of its column that holds a session's id. */
export function isInReach(sql: Sql, reach: Reach, column: string) {
  if (reach.owner === undefined) return sql`true`;
  return sql`${sql(column)} in (select session_id from sessions where tenant = ${reach.tenant} ${andOwner(sql, reach)})`;
}
