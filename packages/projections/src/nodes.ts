import { TurnpikeError } from "@turnpike/contracts/error";
import { Node } from "@turnpike/contracts/node";
import type { GetBranchRequest, GetTreeRequest, NodePage } from "@turnpike/contracts/session_view";
import { type Address, addressKey } from "@turnpike/nats";
import { LRUCache } from "lru-cache";
import { fitPage, pageToken, readPageToken } from "./pages.ts";
import { findSession } from "./sessions.ts";
import { columnText, type Sql } from "./store/index.ts";

/** Where a node is stored, and its size. */
export interface NodePlace {
  readonly session_id: string;
  readonly sequence: number;
  readonly position: number;
  readonly bytes: number;
}

/** A node without its content. */
interface Entry extends NodePlace {
  readonly id: string;
  readonly parent_id: string;
}

/** A session's entries by id, in the log's order. */
type Outline = ReadonlyMap<string, Entry>;

/** Every page of a session needs its whole outline, so a large one is kept from one page to the next. */
const recentOutlines = new WeakMap<Sql, LRUCache<string, Outline>>();
const RECENT_OUTLINES = { max: 4, ttl: 5000, ttlAutopurge: true, updateAgeOnGet: true };
const LARGE_OUTLINE = 1000;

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
export async function readOutline(sql: Sql, { tenant, sessionId }: Address, upTo: number): Promise<Outline> {
  const recent = recentOutlines.get(sql) ?? new LRUCache<string, Outline>(RECENT_OUTLINES);
  recentOutlines.set(sql, recent);
  const key = `${addressKey({ tenant, sessionId })} ${upTo}`;
  const known = recent.get(key);
  if (known) return known;
  const entries = await sql<Entry[]>`
    select session_id, id, parent_id, sequence::float8, position, octet_length(body) as bytes
    from nodes as n
    where tenant = ${tenant} and session_id = ${sessionId} and sequence <= ${upTo}::int8
    order by n.sequence, position`;
  const outline = new Map<string, Entry>();
  for (const entry of entries) if (!outline.has(entry.id)) outline.set(entry.id, entry);
  if (outline.size >= LARGE_OUTLINE) recent.set(key, outline);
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

async function readNodes(sql: Sql, { tenant }: Address, entries: readonly Entry[]): Promise<Node[]> {
  return (await readNodesAt(sql, tenant, entries)).filter((node) => node !== undefined);
}

/** In the order of the places. */
export async function readNodesAt(
  sql: Sql,
  tenant: string,
  places: readonly NodePlace[],
): Promise<(Node | undefined)[]> {
  const column = <Name extends keyof NodePlace>(name: Name) => places.map((place) => place[name]);
  const rows = await sql<{ body: Uint8Array | null }[]>`
    select (select body from nodes
            where tenant = ${tenant} and (session_id, sequence, position) = (at.session_id, at.sequence, at.position))
    from unnest(${column("session_id")}::text[], ${column("sequence")}::int8[], ${column("position")}::int4[])
         with ordinality as at (session_id, sequence, position, rank)
    order by rank`;
  return rows.map(({ body }) => (body ? Node.decode(body) : undefined));
}
