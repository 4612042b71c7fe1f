import { agentDefaults, type Config, matchesTool, unknownName } from "@turnpike/config";
import type { Models } from "@turnpike/models";
import type { Plans } from "@turnpike/plans";
import type { Policy } from "@turnpike/session";
import { countTokens } from "@turnpike/tokens";
import { toolsOf } from "@turnpike/tools";

/** Gives each agent's policy under the present config. */
export function policies(config: () => Config, models: Models, plans: Plans): (agentId: string) => Policy {
  const cache = new WeakMap<object, Policy>();

  function build(agent: Config["agents"][string]): Policy {
    const { timeoutMs } = agent.tools;
    return {
      agent,
      tools: toolsOf(agent).map(({ definition, readOnly }) => ({ definition, readOnly, timeoutMs })),
      fixedDecision: (plan, version, lastStage) => plans.fixedDecision(plan, version, lastStage),
      candidates: (plan) => plans.candidates(plan),
      limits: (candidate) => models.describe(candidate),
      countTokens,
      needsApproval: (tool) => matchesTool(agent.tools.ask, tool),
      // Whoever can chat can use /model, so it offers only what the operator has set up for use.
      modelChoices() {
        const names = plans.names();
        const candidates = [agent.plan, ...names].flatMap((plan) => plans.candidates(plan));
        return [...new Set([...names, ...candidates.map(({ provider, model }) => `${provider}/${model}`)])];
      },
    };
  }

  return (agentId) => {
    const { agents } = config();
    const agent = agents[agentId];
    if (!agent) {
      const message = `The turn-runner's config has an ${unknownName("agent", agentId, Object.keys(agents))}`;
      return { ...build(agentDefaults), fault: { code: "unknown_agent", message } };
    }
    const policy = cache.get(agent) ?? build(agent);
    cache.set(agent, policy);
    return policy;
  };
}
