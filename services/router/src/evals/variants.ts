import type { Agent } from "@turnpike/config";
import { type EvalRun, EvalVariant } from "@turnpike/contracts/eval";
import { PROMPT_OF } from "@turnpike/service-kit/runner-rpc";
import type { Policy } from "@turnpike/session";
import { countTokens } from "@turnpike/tokens";
import { readResult } from "@turnpike/tools";
import type { Evaluator } from "./evaluator.ts";

/** A turn-runner may itself have to wait for an MCP server's tools. */
const PROMPT_TIMEOUT_MS = 60_000;

/** One side of a run, ready to answer. */
export interface Variant {
  readonly pinned: EvalVariant;
  readonly policy: Policy;
  readonly check: Agent["check"];
  readonly checkTimeoutMs: number;
}

export interface Variants {
  readonly baseline: Variant;
  readonly candidate: Variant;
}

export async function loadVariants(evaluator: Evaluator, tenant: string, run: EvalRun, signal: AbortSignal) {
  const load = (pinned = EvalVariant.create()) => loadVariant(evaluator, tenant, pinned, signal);
  return { baseline: await load(run.baseline), candidate: await load(run.candidate) } satisfies Variants;
}

async function loadVariant(
  { context, models, plans }: Evaluator,
  tenant: string,
  pinned: EvalVariant,
  signal: AbortSignal,
): Promise<Variant> {
  const { agent, version, draftDigest: draft, own } = pinned;
  const asked = { tenant, agent, ref: { version, draft, own } };
  const { settings: stored } = await context.agents.resolve(tenant, agent, asked.ref);
  // The secrets of a check are in no version, so that of a config's agent is the one that the file has now.
  const settings = own ? stored : { ...stored, check: context.config().agents[agent]?.check };
  const { instructions, tools } = await context.bus.rpc.call(PROMPT_OF, asked, {
    signal,
    timeoutMs: PROMPT_TIMEOUT_MS,
  });
  const { timeoutMs } = settings.tools;
  const policy: Policy = {
    agent: { ...settings, prompt: instructions, plan: pinned.plan },
    tools: tools.flatMap(({ definition, readOnly }) => (definition ? { definition, readOnly, timeoutMs } : [])),
    readResult: { definition: readResult.definition, readOnly: true, timeoutMs },
    candidates: plans.candidates,
    decideNow: plans.decideNow,
    limits: models.describe,
    countTokens,
    // A replayed step ends with the model's answer, so nothing that would follow it applies.
    checks: () => [],
    needsApproval: () => false,
    hasHooks: () => false,
  };
  return { pinned, policy, check: settings.check, checkTimeoutMs: settings.check?.timeoutMs ?? timeoutMs };
}
