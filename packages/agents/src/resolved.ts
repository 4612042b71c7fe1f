import {
  type Agent,
  agentDefaults,
  type Config,
  closedFieldsIn,
  OPEN_AGENT_FIELDS,
  parseAgent,
  withVariables,
} from "@turnpike/config";
import type { AgentFile, AgentRef, AgentVersion } from "@turnpike/contracts/agent";
import type { Failure } from "@turnpike/contracts/attempt";
import { fullName, ownerOf } from "@turnpike/contracts/owned-name";
import { narrowed, neededPlans, neededRefusal } from "./allowed.ts";
import { instructionsFrom } from "./files.ts";

/** One version or draft of an agent, ready to run. */
export interface ResolvedAgent {
  readonly id: string;
  readonly ref: AgentRef;
  /** For a tenant's own agent, only what the operator allows now. The tenant's own plans have their full names. */
  readonly settings: Agent;
  /** What its persona and skill files add to the prompt. */
  readonly instructions: string;
  readonly files: readonly AgentFile[];
  /** Set if no turn can run, as when the operator no longer allows its model. */
  readonly fault?: Failure | undefined;
}

/** A version of an agent of the config file. Variables are filled in as far as this process has them. */
export function resolvedFromFile(id: string, { number, settings, files }: AgentVersion): ResolvedAgent {
  const stored = { ...agentDefaults, ...(settings as Partial<Agent>) };
  const fill = (text: string) => withVariables(text, process.env);
  const { model, rubric = "" } = stored.check ?? {};
  const check = model ? { ...stored.check, model: fill(model), rubric: fill(rubric) } : stored.check;
  return {
    id,
    ref: { version: number, draft: "", own: false },
    settings: { ...stored, prompt: fill(stored.prompt), check },
    instructions: instructionsFrom(files),
    files,
  };
}

/** Validates the shape of what a tenant has written. It fills in no variable, so `${X}` is ordinary text. */
export function parseOwnAgent(written: unknown): ReturnType<typeof parseAgent> {
  const closed = closedFieldsIn(written, OPEN_AGENT_FIELDS);
  if (closed.length > 0) return { problems: closed };
  const parsed = parseAgent(written);
  // A full name could be that of another tenant's plan.
  const inFull = [parsed.settings?.plan ?? "", ...(parsed.settings?.models ?? [])].filter(ownerOf);
  if (inFull.length === 0) return parsed;
  return { problems: inFull.map((plan) => `write the plan "${plan}" without a tenant's name before it`) };
}

/** A version or a draft of a tenant's own agent. */
export function resolvedOwn(
  config: Config,
  tenant: string,
  { id, ref }: Pick<ResolvedAgent, "id" | "ref">,
  { settings: written, ownPlans }: Pick<AgentVersion, "settings" | "ownPlans">,
): ResolvedAgent {
  const common = { id, ref, instructions: "", files: [] };
  const { settings: parsed, problems } = parseOwnAgent(written);
  if (!parsed) {
    const message = `Agent "${id}" is not valid: ${problems.join("; ")}`;
    return { ...common, settings: agentDefaults, fault: { code: "bad_agent", message } };
  }
  const inFull = (plan: string) => (ownPlans.includes(plan) ? fullName(tenant, plan) : plan);
  const settings = narrowed(config, tenant, {
    ...parsed,
    plan: inFull(parsed.plan),
    models: parsed.models.map(inFull),
  });
  const [refusal] = neededPlans(settings).flatMap((needed) => neededRefusal(config, tenant, needed) ?? []);
  if (!refusal) return { ...common, settings };
  return { ...common, settings, fault: { code: "not_allowed", message: `Agent "${id}" cannot run: ${refusal}.` } };
}
