import { mediaOf } from "@turnpike/contracts/parts";
import type { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import type { NodePage } from "@turnpike/contracts/session_view";
import type { Client } from "./core.ts";
import { pagesOf } from "./pages.ts";

type Nodes = Pick<NodePage, "session" | "nodes">;

/** Reads every page of a list of nodes, and joins them. */
export async function allPages(read: (pageToken: string) => Promise<NodePage>): Promise<Nodes> {
  const pages = await Array.fromAsync(pagesOf(read));
  return { session: pages.at(-1)?.session, nodes: pages.flatMap(({ nodes }) => nodes) };
}

/** Reads a session's whole tree. Media in the object store is inlined, because an export must be self-contained. */
export async function treeToExport(sessions: Client<typeof SessionServiceDefinition>, sessionId: string) {
  const { session, nodes } = await allPages((pageToken) => sessions.getTree({ sessionId, pageToken }));
  for (const media of nodes.flatMap(({ message }) => mediaOf(message?.parts))) {
    if (media.source?.$case !== "blob") continue;
    media.source = { $case: "data", value: (await sessions.getBlob({ sessionId, name: media.source.value })).data };
  }
  return { nodes, leafId: session?.leafId ?? "" };
}
