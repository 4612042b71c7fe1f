import type { ResolvedAgent } from "@turnpike/agents";
import { type Agent, type Check, type Config, kindsOf, matchesTool } from "@turnpike/config";
import type { Catalog } from "@turnpike/contracts/catalog";
import type { Hooks } from "@turnpike/hooks";
import type { Inference } from "@turnpike/inference";
import type { Plans } from "@turnpike/plans";
import { type CheckPolicy, type Policy, type ToolPolicy, taskTools } from "@turnpike/session";
import { countTokens } from "@turnpike/tokens";
import { builtInToolsOf, readResult } from "@turnpike/tools";

export interface AgentPolicy extends Policy {
  readonly agent: Agent;
  readonly next?: AgentPolicy | undefined;
  /** Set while a catalog is being fetched, without which no work may start. Ask for the policy again when it resolves. */
  readonly pending?: Promise<void> | undefined;
}

type Source = Pick<ResolvedAgent, "id" | "settings"> & Partial<Pick<ResolvedAgent, "ref" | "instructions">>;

export type BuildPolicy = (agent: Source, catalog?: Catalog) => AgentPolicy;

/** Returns a function that makes the policy of one version of an agent. */
export function policyBuilder(config: () => Config, inference: Inference, plans: Plans, hooks: Hooks): BuildPolicy {
  return ({ id, settings: agent, ref, instructions }, catalog) => {
    const { timeoutMs } = agent.tools;
    const tools: Partial<ToolPolicy>[] = [...builtInToolsOf(agent, config()), ...(catalog?.tools ?? [])];
    const workers = agent.workers.map((name) => ({ name, description: config().workers[name]?.description ?? "" }));
    // If the operator asks for approval of one more tool, that also holds for the turns that are running.
    const needsApproval = (tool: string) =>
      matchesTool(agent.tools.ask, tool) || (!ref?.own && matchesTool(config().agents[id]?.tools.ask ?? [], tool));
    const actor = { agent: id, ownAgent: ref?.own };
    return {
      agent: { ...agent, prompt: [agent.prompt, instructions, catalog?.instructions].filter(Boolean).join("\n\n") },
      agentRef: ref,
      tools: [
        ...tools.flatMap(({ definition, readOnly = false }) => (definition ? { definition, readOnly, timeoutMs } : [])),
        ...taskTools(workers),
      ],
      // This is a getter because the definition is built on first use, and most agents never need it.
      get readResult() {
        return { definition: readResult.definition, readOnly: true, timeoutMs };
      },
      decideNow: plans.decideNow,
      weighCache: plans.weighCache,
      candidates: (plan) => plans.candidates(plan),
      limits: (candidate) => inference.describe(candidate),
      countTokens,
      checks: (worker) => [
        ...checkPolicies("agent", agent.check, timeoutMs),
        ...checkPolicies("worker", worker === undefined ? undefined : config().workers[worker]?.check, timeoutMs),
      ],
      needsApproval,
      hasHooks: (tool) =>
        hooks.has("beforeTool", actor, tool) || (needsApproval(tool) && hooks.has("approval", actor, tool)),
    };
  };
}

function checkPolicies(owner: CheckPolicy["owner"], check: Check | undefined, toolTimeoutMs: number): CheckPolicy[] {
  if (!check) return [];
  const { model, rubric = "", timeoutMs = toolTimeoutMs } = check;
  return kindsOf(check).map((kind) => ({ owner, kind, timeoutMs, grader: model ? { model, rubric } : undefined }));
}
