import { type Agent, agentDefaults } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { ToolJob } from "@turnpike/contracts/work";
import type { ServiceContext } from "@turnpike/service-kit";

/**
 * The settings that say what a job may do. The operator's side of them is always the newest, so that a tool which is
 * withdrawn stops at once: this replica's config for its own agents, and the allowance for a tenant's.
 */
export function agentOfJob(
  { agents, config }: ServiceContext,
  tenant: string,
  { agent, agentRef }: ToolJob,
): Agent | Promise<Agent> {
  if (!agentRef?.own) return config().agents[agent] ?? agentDefaults;
  return agents.resolve(tenant, agent, agentRef).then(
    ({ settings }) => settings,
    (error: unknown) => {
      if (error instanceof TurnpikeError && error.kind === "not_found") return agentDefaults;
      throw error;
    },
  );
}
