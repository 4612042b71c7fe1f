import { randomBytes } from "node:crypto";
import { type Agent, baseModelName, modelProblem, modelRefusal } from "@turnpike/config";
import { modelName } from "@turnpike/contracts/candidates";
import { TurnpikeError } from "@turnpike/contracts/error";
import { EvalRun, EvalVariant } from "@turnpike/contracts/eval";
import type { StartEvalRunRequest } from "@turnpike/contracts/eval_service";
import { fullName, shortName } from "@turnpike/contracts/owned-name";
import { Judge } from "@turnpike/contracts/plan";
import { type CaseEntry, DEFAULT_TOLERANCE, total } from "@turnpike/evals";
import { invalid } from "@turnpike/service-kit";
import { requireRole, requireUse } from "@turnpike/tenancy";
import { administer } from "../audit.ts";
import { seesConfig } from "../plans.ts";
import { type EvalCall, existingSet, shown } from "./call.ts";

const JUDGE_TIMEOUT_MS = 120_000;
const MAX_REPEATS = 20;
const MAX_STEPS = 50_000;
const AGENT_FAULTS = new Set(["unknown_agent", "unknown_version", "not_allowed", "bad_agent"]);

export async function startRun(call: EvalCall, request: StartEvalRunRequest): Promise<EvalRun> {
  const { context, caller, sets, runs } = call;
  const { ignoresArguments, tolerance = DEFAULT_TOLERANCE } = request;
  if (!(tolerance >= 0 && tolerance <= 1)) throw invalid("The tolerance is a share from 0 to 1, such as 0.05.");
  const { name: set } = await existingSet(call, request.set);
  const entries = await sets.entries({ set });
  if (entries.length === 0) throw invalid(`The set "${set}" has no cases left.`);
  const repeats = request.repeats || 1;
  const steps = repeats * total(entries, "steps");
  if (repeats > MAX_REPEATS || steps > MAX_STEPS) {
    throw invalid(
      `A run has at most ${MAX_REPEATS} repeats and ${MAX_STEPS} steps in all, and this would have ${steps}.`,
    );
  }

  await Promise.all([context.agents.catchUp(), call.plans.store.catchUp()]);
  const agent = request.candidate?.agent || (await agentOfSet(call, set));
  if (request.candidate?.draft) requireTestableDraft(call, agent, request);
  const candidate = await pin(call, EvalVariant.create({ ...request.candidate, agent }));
  const baseline = await pin(
    call,
    EvalVariant.create({ ...request.baseline, agent: request.baseline?.agent || agent }),
  ).catch(throwAboutBaseline);
  const judge = request.judge ? await judgeOf(call, request.judge, [baseline.variant, candidate.variant]) : undefined;
  const notes = judge ? [] : limitsOfChecks(entries, baseline.check ?? candidate.check);
  const { plan, planVersion } = candidate.variant;
  if (call.plans.store.history(plan).saved) {
    notes.push(`The plan "${shortName(plan)}" ran as its version ${planVersion}. Its saved draft was not tested.`);
  }

  await context.limits.admit(caller.tenant, caller.key);
  const run = EvalRun.create({
    ...{ id: `run-${randomBytes(6).toString("hex")}`, set, startedBy: caller.key, startedMs: Date.now() },
    ...{ baseline: baseline.variant, candidate: candidate.variant, grading: { judge, ignoresArguments, tolerance } },
    ...{ status: "running", steps, repeats, caseIds: entries.map(({ id }) => id), notes },
  });
  await administer(context, caller, { action: "eval run", target: `${set}/${run.id}` }, () => runs.create(run));
  return shown(call, run);
}

/** The error for an agent that cannot run does not say which of a run's two sides it is. */
function throwAboutBaseline(error: unknown): never {
  if (!(error instanceof TurnpikeError && AGENT_FAULTS.has(error.code))) throw error;
  const hint = "That is the baseline. To compare with another agent or version, give --against.";
  throw new TurnpikeError(error.kind, error.code, `${error.message} ${hint}`, { cause: error });
}

/** The agent of the session that the set's first case was copied from, or else the only or the default agent. */
async function agentOfSet({ context, caller, sets }: EvalCall, set: string): Promise<string> {
  const first = (await sets.cases({ set }).next()).value?.value;
  const agents = context.agents.list(caller.tenant);
  const chosen = agents.length === 1 ? agents[0] : agents.find(({ settings }) => settings.default);
  const agent = first?.agent || chosen?.id;
  if (agent) return agent;
  throw invalid("Say which agent to test, with --agent.");
}

/** Explains the two ways in which a first test of a draft usually goes wrong. */
function requireTestableDraft({ context, caller }: EvalCall, agent: string, request: StartEvalRunRequest): void {
  requireUse(context.config(), caller, "agents", agent);
  requireRole(caller, "admin");
  const { active, saved } = context.agents.store.history(fullName(caller.tenant, agent));
  if (!saved && !request.candidate?.agent) {
    const message = `This set tests agent "${agent}" by default, which has no draft. Name another with --agent.`;
    throw new TurnpikeError("not_found", "no_draft", message);
  }
  if (saved && !active && !request.baseline?.agent && !request.baseline?.version && !request.baseline?.draft) {
    const message = `Agent "${agent}" has no active version to compare its draft with. Name a baseline with --against agent/ID.`;
    throw new TurnpikeError("invalid", "no_baseline", message);
  }
}

/** Fixes the agent's and the plan's versions, so that a publish during the run changes nothing in it. */
async function pin(call: EvalCall, asked: EvalVariant): Promise<{ variant: EvalVariant; check: Agent["check"] }> {
  const { context, caller, plans } = call;
  const { agent, draft, version } = asked;
  requireUse(context.config(), caller, "agents", agent);
  if (draft) requireRole(caller, "admin");
  if (draft && version > 0) throw invalid("Give either a version or the draft.");
  const { ref, settings, fault } = await context.agents.resolve(
    caller.tenant,
    agent,
    draft ? "draft" : version || "active",
  );
  // The operator may have withdrawn an earlier version's model or prompt, or the whole agent.
  if (version > 0 && !ref.own && !seesConfig(caller)) {
    const message = `Agent "${agent}" is the operator's. Choosing its version needs a key of the tenant "default".`;
    throw new TurnpikeError("forbidden", "not_operator", message);
  }
  if (fault) throw new TurnpikeError("invalid", fault.code, fault.message);
  const plan = asked.plan ? await usablePlan(call, asked.plan) : settings.plan;
  const planVersion = plan.includes("/") ? 0 : (await plans.store.get(plan, 0)).version;
  const variant = { agent, version: ref.version, draft, draftDigest: ref.draft, own: ref.own, plan, planVersion };
  return { variant, check: (ref.own ? settings : context.config().agents[agent])?.check };
}

/** Checks a plan or a model that the caller names, and returns its full name. */
async function usablePlan({ context, caller, plans }: EvalCall, name: string): Promise<string> {
  const config = context.config();
  requireUse(config, caller, "plans", name);
  if (!name.includes("/")) return plans.store.nameFor(caller.tenant, name);
  const refusal = modelRefusal(config, caller.tenant, name);
  if (refusal) throw new TurnpikeError("forbidden", "not_allowed", `The model cannot be used: ${refusal}.`);
  const problem = modelProblem(config, name);
  if (problem) throw new TurnpikeError("not_found", "unknown_model", `The model cannot be used: ${problem}.`);
  return name;
}

async function judgeOf(call: EvalCall, name: string, variants: readonly EvalVariant[]): Promise<Judge> {
  const { plans } = call;
  const usable = await usablePlan(call, name);
  const judge = usable.includes("/")
    ? Judge.create({ model: usable, timeoutMs: JUDGE_TIMEOUT_MS })
    : (await plans.store.get(usable, 0)).plan.shadow?.judge;
  if (!judge) throw invalid(`The plan "${name}" has no shadows, and so no judge. Give a "provider/model".`);
  // A model that both variants use has no side to favour.
  const usesJudge = ({ plan }: EvalVariant) =>
    plans.candidates(plan).some((candidate) => baseModelName(modelName(candidate)) === baseModelName(judge.model));
  if (judge.model && variants.filter(usesJudge).length === 1) {
    throw invalid(`"${judge.model}" answers for one side, and a model favours its own answers. Choose another judge.`);
  }
  return judge;
}

/** Says what checks cannot see in this set. It throws if they can see nothing, because such a run would always pass. */
function limitsOfChecks(entries: readonly CaseEntry[], check: Agent["check"]): string[] {
  const unread = total(entries, "steps") - total(entries, "expectations");
  if (unread === 0 || check?.model || check?.url) return [];
  const lacking = check ? "the agent's check is a command, which a run does not execute" : "the agent has no check";
  if (total(entries, "expectations") === 0) {
    const message = `Checks cannot grade this set: it has no tool calls and no "expect", and ${lacking}. Use --judge.`;
    throw new TurnpikeError("invalid", "nothing_to_check", message);
  }
  return [
    `${unread === 1 ? "One step is" : `${unread} steps are`} recorded as text, and ${lacking}, so any text passes there. A judge would read it.`,
  ];
}
