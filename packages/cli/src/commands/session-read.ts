import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Node } from "@turnpike/contracts/node";
import { mediaOf } from "@turnpike/contracts/parts";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import type { NodePage, Session } from "@turnpike/contracts/session_view";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { describeNode, describeTree } from "../nodes.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, print, resultCommand, table, time } from "../output.ts";

export function readCommands(): Command[] {
  return [
    resultCommand("list", "list sessions, the most recently active first")
      .option("--agent <id>", "only this agent's")
      .option("--limit <count>", "the most to list", positiveInteger, 100)
      .action(list),
    resultCommand("show", "show a session's active branch")
      .argument("<id>")
      .option("--node <id>", "the branch that ends at this node instead")
      .option("--tree", "every branch, one line a node")
      .action(show),
    resultCommand("export", "print a session's whole tree as JSON Lines").argument("<id>").action(exportSession),
  ];
}

async function list(options: JsonOption & { agent?: string; limit: number }): Promise<void> {
  const client = api(SessionServiceDefinition);
  const sessions: Session[] = [];
  let pageToken = "";
  do {
    const page = await client.list({
      agent: options.agent,
      limit: Math.min(1000, options.limit - sessions.length),
      pageToken,
    });
    sessions.push(...page.sessions);
    pageToken = page.nextPageToken;
  } while (pageToken && sessions.length < options.limit);
  print(options, sessions, () => {
    const rows = sessions.map(({ id, agent, name, turns, updatedMs }) => {
      return [id, agent || "(gateway)", name, turns, time(updatedMs)];
    });
    return table([["ID", "AGENT", "NAME", "TURNS", "LAST ACTIVE"], ...rows]);
  });
}

async function show(sessionId: string, options: JsonOption & { node?: string; tree?: boolean }): Promise<void> {
  const client = api(SessionServiceDefinition);
  const { session, nodes } = await allPages((pageToken) =>
    options.tree
      ? client.getTree({ sessionId, pageToken })
      : client.getBranch({ sessionId, nodeId: options.node, pageToken }),
  );
  print(options, { ...session, nodes: nodes.map((node) => Node.toJSON(node)) }, () => {
    const body = options.tree ? describeTree(nodes, session?.leafId ?? "") : nodes.map(describeNode).join("\n");
    return `Session ${session?.name} of ${session?.agent || "the gateway"}\n\n${body || "The context is empty."}`;
  });
}

async function exportSession(sessionId: string): Promise<void> {
  const client = api(SessionServiceDefinition);
  const [{ session, nodes }, { exportLines }] = await Promise.all([
    allPages((pageToken) => client.getTree({ sessionId, pageToken })),
    import("@turnpike/transcripts/tree"),
  ]);
  // A file must stand by itself, so media in the object store goes into it.
  for (const media of nodes.flatMap(({ message }) => mediaOf(message?.parts))) {
    if (media.source?.$case !== "blob") continue;
    media.source = { $case: "data", value: (await client.getBlob({ sessionId, name: media.source.value })).data };
  }
  const lines = Iterator.from(exportLines({ nodes, leafId: session?.leafId ?? "" })).map((line) => `${line}\n`);
  await pipeline(Readable.from(lines), process.stdout, { end: false });
}

async function allPages(read: (pageToken: string) => Promise<NodePage>): Promise<Pick<NodePage, "session" | "nodes">> {
  const pages = [await read("")];
  for (let token = pages[0]?.nextPageToken; token; token = pages.at(-1)?.nextPageToken) pages.push(await read(token));
  return { session: pages.at(-1)?.session, nodes: pages.flatMap(({ nodes }) => nodes) };
}
