import { TurnpikeError } from "@turnpike/contracts/error";
import { Node } from "@turnpike/contracts/node";
import type { GetBranchRequest, GetTreeRequest, NodePage } from "@turnpike/contracts/session_view";
import type { Address } from "@turnpike/log";
import { fitPage, pageToken, readPageToken } from "./pages.ts";
import { findSession } from "./sessions.ts";
import { columnText, type Sql } from "./store/index.ts";

/** A node without its content. */
interface Entry {
  readonly id: string;
  readonly parent_id: string;
  readonly sequence: number;
  readonly position: number;
  readonly bytes: number;
}

/** A session's entries by id, in the log's order. */
type Outline = ReadonlyMap<string, Entry>;

export async function readTree(sql: Sql, tenant: string, request: GetTreeRequest): Promise<NodePage> {
  const address = { tenant, sessionId: request.sessionId };
  const [start = 0] = readPageToken(request.pageToken);
  const { session, sequence } = await findSession(sql, address);
  const entries = [...(await readOutline(sql, address, sequence)).values()];
  const page = fitPage(entries.slice(start), ({ bytes }) => bytes);
  const end = start + page.length;
  return {
    session,
    nodes: await readNodes(sql, address, page),
    nextPageToken: end < entries.length ? pageToken(end) : "",
  };
}

export async function readBranch(sql: Sql, tenant: string, request: GetBranchRequest): Promise<NodePage> {
  const address = { tenant, sessionId: request.sessionId };
  const [start = 0, leafIndex] = readPageToken(request.pageToken);
  const { session, sequence } = await findSession(sql, address);
  const outline = await readOutline(sql, address, sequence);
  const entries = [...outline.values()];
  // The token names the leaf, so that later pages stay on the branch when the active leaf moves.
  let leaf = leafIndex === undefined ? outline.get(columnText(session.leafId)) : entries[leafIndex];
  if (request.nodeId) leaf = requireEntry(outline, address, request.nodeId);
  if (!leaf) return { session, nodes: [], nextPageToken: "" };
  const branch = branchTo(leaf, outline);
  const page = fitPage(branch.slice(start), ({ bytes }) => bytes);
  const end = start + page.length;
  const nextPageToken = end < branch.length ? pageToken(end, entries.indexOf(leaf)) : "";
  return { session, nodes: await readNodes(sql, address, page), nextPageToken };
}

export async function readPath(sql: Sql, address: Address, nodeId: string): Promise<Node[]> {
  const { sequence } = await findSession(sql, address);
  const outline = await readOutline(sql, address, sequence);
  return readNodes(sql, address, branchTo(requireEntry(outline, address, nodeId), outline));
}

/** Of two nodes with one id, the first counts. */
async function readOutline(sql: Sql, { tenant, sessionId }: Address, upTo: number): Promise<Outline> {
  const entries = await sql<Entry[]>`
    select id, parent_id, sequence::float8, position, octet_length(body) as bytes from projections.nodes as n
    where tenant = ${tenant} and session_id = ${sessionId} and sequence <= ${upTo}::int8
    order by n.sequence, position`;
  const outline = new Map<string, Entry>();
  for (const entry of entries) if (!outline.has(entry.id)) outline.set(entry.id, entry);
  return outline;
}

function requireEntry(outline: Outline, { sessionId }: Address, nodeId: string): Entry {
  const entry = outline.get(columnText(nodeId));
  if (entry) return entry;
  const message = `Session ${sessionId} has no node ${JSON.stringify(nodeId.slice(0, 80))}.`;
  throw new TurnpikeError("not_found", "unknown_node", message);
}

/** Root first. A node whose parent is absent counts as a root, and so does one that closes a circle. */
function branchTo(leaf: Entry, outline: Outline): Entry[] {
  const branch = new Set([leaf]);
  for (const { parent_id } of branch) {
    const parent = parent_id && outline.get(parent_id);
    if (parent) branch.add(parent);
  }
  return [...branch].reverse();
}

async function readNodes(sql: Sql, { tenant, sessionId }: Address, entries: readonly Entry[]): Promise<Node[]> {
  if (entries.length === 0) return [];
  const sequences = entries.map(({ sequence }) => sequence);
  const positions = entries.map(({ position }) => position);
  const rows = await sql<{ body: Uint8Array }[]>`
    select (select body from projections.nodes
            where tenant = ${tenant} and session_id = ${sessionId} and sequence = wanted.sequence and position = wanted.position)
    from unnest(${sequences}::int8[], ${positions}::int4[]) with ordinality as wanted (sequence, position, rank)
    order by rank`;
  return rows.map(({ body }) => Node.decode(body));
}
