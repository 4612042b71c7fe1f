import { z } from "zod";
import { name, named, type Problem, section, unknownName } from "../shapes.ts";
import type { Agents } from "./agents.ts";

export const bindings = z.array(section({ agentId: name, match: section({ channel: z.string() }) })).default([]);

/** One person's ids on several channels, as "channel:id". */
export const identities = named(z.array(z.string()));

export function* checkBindings(config: { bindings: z.output<typeof bindings>; agents: Agents }): Iterable<Problem> {
  for (const [index, { agentId }] of config.bindings.entries()) {
    if (config.agents[agentId]) continue;
    yield { path: ["bindings", index, "agentId"], message: unknownName("agent", agentId, Object.keys(config.agents)) };
  }
}
