import type { Agent, Agents } from "./sections/agents.ts";

/** The settings of an agent that a variable or the config's folder can make differ from one process to another. */
type Written = Pick<Agent, "prompt" | "description" | "persona" | "skills" | "check">;

const written = new WeakMap<Agent, Partial<Written>>();

/** Notes how each agent stands in a valid config file. */
export function rememberWritten(agents: Agents, file: unknown): void {
  const inFile = (file as { agents?: Record<string, Partial<Written>> }).agents;
  for (const [id, agent] of Object.entries(agents)) written.set(agent, inFile?.[id] ?? {});
}

/** An agent whose texts still have `${VAR}` in place of its value, and whose paths are as the file gives them. */
export function asWritten(agent: Agent): Agent {
  const { prompt, description, persona, skills, check } = { ...agent, ...written.get(agent) };
  return { ...agent, prompt, description, persona, skills, check };
}
