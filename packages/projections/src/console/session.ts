// A session a part at a time, so that opening a long one costs what opening a short one does.
import type { NodesRequest, Outline } from "@turnpike/contracts/console_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Timeline } from "@turnpike/contracts/evidence_service";
import type { NodePage } from "@turnpike/contracts/session_view";
import type { Address } from "@turnpike/nats";
import { readTimeline } from "../evidence/timeline.ts";
import { type NodePlace, readNodesAt, readOutline } from "../nodes.ts";
import { fitPage } from "../pages.ts";
import { findSession } from "../sessions.ts";
import { columnText, type Sql } from "../store/index.ts";

const MAX_NODES = 500;
/** A commit with more nodes than this is an import, which is too large to tell again. */
const RETOLD_NODES = 32;

/** An outline, and the commit to watch after. */
export type Shape = Omit<Outline, "cursor"> & { readonly after: number };

export async function readShape(sql: Sql, address: Address): Promise<Shape> {
  const { session, sequence } = await findSession(sql, address);
  const entries = [...(await readOutline(sql, address, sequence)).values()];
  const indexes = new Map(entries.map(({ id }, index) => [id, index]));
  const newest = entries.at(-1);
  return {
    session,
    ids: entries.map(({ id }) => id),
    // Only an earlier node counts as a parent, so the outline has no circle.
    parents: entries.map(({ parent_id }, index) => {
      const parent = indexes.get(parent_id) ?? index;
      return parent < index ? parent : -1;
    }),
    // A watch tells a step's text only if it has seen the step start, which is at the newest node or later.
    after: newest && newest.position < RETOLD_NODES ? newest.sequence - 1 : sequence,
  };
}

export async function readNodes(sql: Sql, tenant: string, request: NodesRequest): Promise<NodePage> {
  const { session } = await findSession(sql, { tenant, sessionId: request.sessionId });
  const places = await sql<NodePlace[]>`
    select session_id, sequence::float8, position, octet_length(body) as bytes from nodes as n
    where tenant = ${tenant} and session_id = ${request.sessionId} and id = any(${idsOf(request)}::text[])
    order by n.sequence, position`;
  const nodes = await readNodesAt(
    sql,
    tenant,
    fitPage(places, ({ bytes }) => bytes),
  );
  return { session, nodes: nodes.filter((node) => node !== undefined), nextPageToken: "" };
}

/** A node's stage was decided no earlier than the node before it in the log, and no later than the one after it. */
export function readStages(sql: Sql, tenant: string, request: NodesRequest): Promise<Timeline> {
  const { sessionId } = request;
  const nearby = sql`
    and sequence <@ (
      select range_agg(int8range(earlier, later, '[]'))
      from (select id, lag(sequence) over inorder as earlier, lead(sequence) over inorder as later
            from nodes where tenant = ${tenant} and session_id = ${sessionId}
            window inorder as (order by sequence, position)) as n
      where id = any(${idsOf(request)}::text[]))`;
  return readTimeline(sql, tenant, { sessionId, pageToken: "" }, request.nodeIds.length > 0 ? nearby : sql`and false`);
}

function idsOf({ nodeIds }: NodesRequest): string[] {
  if (nodeIds.length <= MAX_NODES) return nodeIds.map(columnText);
  throw new TurnpikeError("invalid", "too_many_nodes", `Ask for at most ${MAX_NODES} nodes at a time.`);
}
