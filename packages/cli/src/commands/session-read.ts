import { allPages, treeToExport } from "@turnpike/client/nodes";
import { collect } from "@turnpike/client/pages";
import { Node } from "@turnpike/contracts/node";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { describeNode, describeTree } from "../nodes.ts";
import { type LabelOptions, positiveInteger, tags, userName } from "../options.ts";
import { type JsonOption, print, printPiece, resultCommand, table, time } from "../output.ts";

const CHUNK_LENGTH = 65_536;

export function readCommands(): Command[] {
  return [
    resultCommand("list", "list sessions, the most recently active first")
      .option("--agent <id>", "only this agent's")
      .option("--user <name>", "only this end user's, such as ada or telegram:1234", userName)
      .option("--tag <name=value>", "only those with this tag; may be repeated", tags)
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

async function list(options: JsonOption & LabelOptions & { agent?: string; limit: number }): Promise<void> {
  const client = api(SessionServiceDefinition);
  const { agent, limit, user, tag } = options;
  const sessions = await collect(
    limit,
    (pageToken) => client.list({ agent, user, tags: tag, limit, pageToken }),
    (page) => page.sessions,
  );
  print(options, sessions, () => {
    // Two owners may have given their sessions the same name.
    const hasOwners = new Set(sessions.map(({ owner }) => owner).filter(Boolean)).size > 1;
    const rows = sessions.map(({ id, agent, name, turns, updatedMs, owner = "", ownerDisplayName, user, tags }) => {
      const pairs = Object.entries(tags).map((pair) => pair.join("="));
      return [
        id,
        agent || "(gateway)",
        name,
        turns,
        time(updatedMs),
        ...(hasOwners ? [ownerDisplayName ?? owner] : []),
        user,
        pairs.sort().join(", "),
      ];
    });
    const hasLabels = sessions.some(({ user, tags }) => user || Object.keys(tags).length > 0);
    return table([
      [
        "ID",
        "AGENT",
        "NAME",
        "TURNS",
        "LAST ACTIVE",
        ...(hasOwners ? ["BEGUN BY"] : []),
        ...(hasLabels ? ["USER", "TAGS"] : []),
      ],
      ...rows,
    ]);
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
    const heading = [
      `Session ${session?.name} of ${session?.agent || "the gateway"}`,
      ...(session?.user ? [`User: ${session.user}`] : []),
      ...Object.entries(session?.tags ?? {}).map(([name, value]) => `Tag: ${name}=${value}`.replace(/\s/g, " ")),
    ];
    return `${heading.join("\n")}\n\n${body || "The context is empty."}`;
  });
}

async function exportSession(sessionId: string): Promise<void> {
  const [tree, { exportLines }] = await Promise.all([
    treeToExport(api(SessionServiceDefinition), sessionId),
    import("@turnpike/importers/tree"),
  ]);
  for (const chunk of inChunks(exportLines(tree))) await printPiece({ json: true }, chunk);
}

/** Joins lines into large chunks, because one write for each line would cost more than producing the line. */
function* inChunks(lines: Iterable<string>): Iterable<string> {
  let chunk = "";
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk;
}
