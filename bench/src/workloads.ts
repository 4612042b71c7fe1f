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
};

export function workloadsOf(options: Options): Workload[] {
  const script = { replyBytes: options["reply-bytes"], chunks: options.chunks, paceMs: 0, tool: false };
  const usual = { sessions: options.sessions, turns: options.turns, messageBytes: options["message-bytes"], script };
  const small = { requestBytes: 1000, earlierMessages: 0, tools: 0 };
  const large = { requestBytes: 200_000, earlierMessages: 80, tools: 20 };
  const write = { name: "write_file", arguments: JSON.stringify({ path: "note.txt", content: "Done." }) };
  return [
    { ...usual, name: "plain" },
    { ...usual, name: "tool", script: { ...script, tool: true } },
    { ...usual, name: "side-effect", script: { ...script, tool: true, preferred: write } },
    { ...usual, name: "paced", script: { ...script, paceMs: options["pace-ms"] } },
    { ...usual, name: "single", sessions: 1 },
    { ...usual, name: "gateway-1k", context: small },
    { ...usual, name: "gateway-200k", context: large },
    { ...usual, name: "gateway-1k-single", context: small, sessions: 1 },
    { ...usual, name: "gateway-200k-single", context: large, sessions: 1 },
  ];
}
