import { TurnpikeError } from "@turnpike/contracts/error";
import { type ListSessionsRequest, type ListSessionsResponse, Session } from "@turnpike/contracts/session_view";
import type { Address } from "@turnpike/nats";
import { andOwner, type Reach } from "./owner.ts";
import { fitPage, pageLimit, pageToken, readPageToken } from "./pages.ts";
import { columnText, type LabelKey, type Sql, tagKey, userKey } from "./store/index.ts";

interface Row {
  sequence: number;
  body: Uint8Array;
}

export async function listSessions(
  sql: Sql,
  reach: Reach,
  request: ListSessionsRequest,
): Promise<ListSessionsResponse> {
  const { tenant } = reach;
  const { agent, name } = request;
  const limit = pageLimit(request.limit);
  const [before = Number.MAX_SAFE_INTEGER] = readPageToken(request.pageToken);
  const rows = await sql<Row[]>`
    select sequence::float8, body from ${labelled(sql, tenant, request)} as s
    where tenant = ${tenant} and sequence < ${before}::int8 ${andOwner(sql, reach)}
      ${agent ? sql`and agent = ${columnText(agent)}` : sql``}
      ${name ? sql`and name = ${columnText(name)}` : sql``}
    order by s.sequence desc limit ${limit + 1}`;
  const page = fitPage(rows.slice(0, limit), ({ body }) => body.length);
  const last = page.at(-1);
  return {
    sessions: page.map(({ body }) => Session.decode(body)),
    nextPageToken: last && page.length < rows.length ? pageToken(last.sequence) : "",
  };
}

/**
 * The sessions that have the request's user and tags. The index gives those of the first, and each is then checked for
 * the others. `limit 1` makes each check a look-up by key, whatever the planner believes about the tables.
 */
function labelled(sql: Sql, tenant: string, { user, tags }: ListSessionsRequest) {
  const ofTags = Object.entries(tags).map(([name, value]) => tagKey(name, value));
  const [first, ...others] = user ? [userKey(tenant, user), ...ofTags] : ofTags;
  if (!first) return sql`sessions`;
  const has = ({ label, digest }: LabelKey) => sql`
    and ${digest} = (select digest from session_labels
                     where (tenant, session_id, label) = (l.tenant, l.session_id, ${label}) limit 1)`;
  return sql`(
    select found.* from session_labels as l,
    lateral (select * from sessions where (tenant, session_id) = (l.tenant, l.session_id) limit 1) as found
    where l.tenant = ${tenant} and l.digest = ${first.digest} ${others.length > 0 ? others.map(has) : sql``})`;
}

/** A session, and the sequence of its newest commit. */
export async function findSession(
  sql: Sql,
  { tenant, sessionId }: Address,
): Promise<{ session: Session; sequence: number }> {
  const [row] = await sql<Row[]>`
    select sequence::float8, body from sessions
    where tenant = ${tenant} and session_id = ${columnText(sessionId)}`;
  if (row) return { session: Session.decode(row.body), sequence: row.sequence };
  throw new TurnpikeError(
    "not_found",
    "unknown_session",
    `There is no session ${JSON.stringify(sessionId.slice(0, 80))}.`,
  );
}
