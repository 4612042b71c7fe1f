import { z } from "zod";
import { count, named, type Problem, section, unknownName } from "../shapes.ts";
import type { Agents } from "./agents.ts";

const HOUR_MS = 3_600_000;

const worker = section({
  agent: z.string().min(1),
  /** Tells a delegating model what the worker is good for. */
  description: z.string().default(""),
  /** Running tasks of one tenant, over all replicas. */
  maxConcurrent: count.max(1000).default(10),
  /** For each turn of a task. */
  timeoutMs: count.max(24 * HOUR_MS).default(HOUR_MS),
});

export const workers = named(worker);

export type Worker = z.output<typeof worker>;

export function* checkWorkers(config: { agents: Agents; workers: Record<string, Worker> }): Iterable<Problem> {
  for (const [name, { agent }] of Object.entries(config.workers)) {
    if (config.agents[agent]) continue;
    yield { path: ["workers", name, "agent"], message: unknownName("agent", agent, Object.keys(config.agents)) };
  }
  for (const [id, agent] of Object.entries(config.agents)) {
    for (const name of agent.workers.filter((name) => !config.workers[name])) {
      yield { path: ["agents", id, "workers"], message: unknownName("worker", name, Object.keys(config.workers)) };
    }
  }
}
