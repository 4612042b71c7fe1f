import type { Options } from "./options.ts";
import type { Script } from "./script.ts";

/** What a gateway's caller sends ahead of its newest message. */
export type Context = { requestBytes: number; earlierMessages: number; tools: number };

export type Workload = {
  name: string;
  sessions: number;
  turns: number;
  messageBytes: number;
  script: Script;
  /** Set for gateway workloads, where the caller owns the history. Without it the system hosts the agent. */
  context?: Context;
  /** Every sync of the system takes this much longer, as on a cloud volume. */
  syncMs?: number;
  /** The systems that run it unless others are asked for. */
  systems: string[];
};

const AGENTS = ["turnpike", "restate", "dbos", "langgraph"];
const EVERY_WAY = ["turnpike", "turnpike-grpc", "turnpike-split", "restate", "dbos", "langgraph"];
const GATEWAYS = ["turnpike", "turnpike-translated", "portkey", "floor"];

export function workloadsOf(options: Options): Workload[] {
  const script = { replyBytes: options["reply-bytes"], chunks: options.chunks, paceMs: 0, tool: false };
  const usual = { sessions: options.sessions, turns: options.turns, messageBytes: options["message-bytes"], script };
  const small = { requestBytes: 1000, earlierMessages: 0, tools: 0 };
  const large = { requestBytes: 200_000, earlierMessages: 80, tools: 20 };
  const write = { name: "write_file", arguments: JSON.stringify({ path: "note.txt", content: "Done." }) };
  const paced = { ...script, paceMs: options["pace-ms"] };
  const slow = { ...usual, sessions: 8 * options.sessions, systems: ["turnpike", "turnpike-three-nodes", "restate"] };
  const onSlowDisks = [2, 10].flatMap((syncMs) => [
    { ...slow, name: `plain-${syncMs}ms`, syncMs },
    { ...slow, name: `tool-${syncMs}ms`, script: { ...script, tool: true }, syncMs },
    { ...slow, name: `side-effect-${syncMs}ms`, script: { ...script, tool: true, preferred: write }, syncMs },
  ]);
  return [
    { ...usual, name: "plain", systems: EVERY_WAY.toSpliced(3, 0, "turnpike-difficulty") },
    { ...usual, name: "tool", script: { ...script, tool: true }, systems: EVERY_WAY },
    {
      ...usual,
      name: "side-effect",
      script: { ...script, tool: true, preferred: write },
      systems: ["turnpike", "restate"],
    },
    { ...usual, name: "paced", script: paced, systems: AGENTS },
    { ...usual, name: "single", sessions: 1, systems: AGENTS },
    { ...usual, name: "paced-single", script: paced, sessions: 1, systems: AGENTS },
    ...onSlowDisks,
    { ...usual, name: "gateway-1k", context: small, systems: GATEWAYS },
    { ...usual, name: "gateway-200k", context: large, systems: GATEWAYS },
    { ...slow, name: "gateway-1k-2ms", context: small, syncMs: 2, systems: ["turnpike", "portkey"] },
    { ...usual, name: "gateway-single", context: small, sessions: 1, systems: ["turnpike", "portkey", "direct"] },
  ];
}
