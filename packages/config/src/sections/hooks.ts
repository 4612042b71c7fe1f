import { z } from "zod";
import { type ConfigProblem, count, httpUrl, named, section } from "../shapes.ts";
import { unknownName } from "../unknown-name.ts";
import type { Agents } from "./agents.ts";
import { toolPatterns } from "./tools.ts";
import type { WorkerConfig } from "./workers.ts";

const hook = section({
  url: httpUrl,
  headers: z.record(z.string(), z.string()).default({}),
  on: z.array(z.enum(["beforeModel", "afterModel", "beforeTool", "approval", "afterTool"])).min(1),
  /** The config file's agents and the tools that the hook applies to. In both, an empty list means all. */
  agents: z.array(z.string()).default([]),
  tools: toolPatterns,
  /** Whether it applies to tenants' own agents. `agents` does not narrow those, or building one would get past the hook. */
  tenantAgents: z.boolean().default(true),
  timeoutMs: count.max(60_000).default(5000),
  /** If a guard hook fails, the action is denied. If any other hook fails, it is skipped. */
  guard: z.boolean().default(true),
});

export const hooks = named(hook);

export type Hook = z.output<typeof hook>;

/** Checks that the hooks name known agents, since a guard with a misspelt agent would guard nothing. */
export function* checkHooks(config: {
  agents: Agents;
  workers: Record<string, WorkerConfig>;
  hooks: Record<string, Hook>;
}): Iterable<ConfigProblem> {
  const known = [
    ...Object.keys(config.agents),
    ...Object.keys(config.workers).filter((name) => config.workers[name]?.acp),
  ];
  for (const [name, { agents }] of Object.entries(config.hooks)) {
    for (const agent of agents.filter((agent) => !known.includes(agent))) {
      yield { path: ["hooks", name, "agents"], message: unknownName("agent", agent, known) };
    }
  }
}
