import type { Candidate } from "@turnpike/contracts/attempt";
import { sameModel } from "@turnpike/contracts/candidates";
import { Decision, type Stage } from "@turnpike/contracts/decision";
import { Category, type Plan } from "@turnpike/contracts/plan";

/** One version of a plan. */
export interface NamedPlan {
  readonly name: string;
  readonly version: number;
  readonly plan: Plan;
}

/** After this long, no provider still caches the session's prompt, so the last model is no longer tried first. */
const STICKY_MS = 3_600_000;

/** The category with this id, or else the plan's default one. */
export function categoryOf({ categories, defaultCategory }: Plan, id: string | undefined): Category {
  const withId = (wanted: string | undefined) => categories.find((category) => category.id === wanted);
  return withId(id) ?? withId(defaultCategory) ?? Category.create();
}

export function hasTwoGroups({ candidates }: Category): boolean {
  return candidates.at(-1)?.group === "primary";
}

/** Whether a stage ran under the same candidates, floor and rubric as this category has now. */
export function ranUnder({ name, version }: NamedPlan, category: Category, stage: Stage | undefined): boolean {
  const { decision } = stage ?? {};
  return decision?.plan === name && decision.version === version && decision.category === category.id;
}

/**
 * Builds the decision for a group, with its candidates in failover order. The regular group fails over to primary, but
 * primary never falls back to regular. The model that answered last goes first if it is in the chosen group.
 */
export function decisionFor(
  named: NamedPlan,
  category: Category,
  { group, reason }: Pick<Decision, "group" | "reason">,
  lastStage: Stage | undefined,
  nowMs: number,
): Decision {
  const isWarm = ranUnder(named, category, lastStage) && nowMs - (lastStage?.decision?.timeMs ?? 0) < STICKY_MS;
  const last = isWarm ? lastStage?.answeredBy.at(-1) : undefined;
  const inOrder = category.candidates.filter((candidate) => group !== "primary" || candidate.group === "primary");
  const sticky = last?.group === group ? inOrder.find((one) => one.group === group && sameModel(one, last)) : undefined;
  return {
    ...Decision.create(),
    plan: named.name,
    version: named.version,
    category: category.id,
    group,
    reason,
    candidates: distinct(sticky ? [sticky, ...inOrder] : inOrder),
    stuckAfter: named.plan.stuckAfter,
    timeMs: nowMs,
  };
}

/** Removes duplicates, so that a model that is in both groups is not tried twice. */
export function distinct(candidates: readonly Candidate[]): Candidate[] {
  return candidates.filter((one, index) => candidates.findIndex((other) => sameModel(one, other)) === index);
}

/** The decision of a plan that asks no decider. */
export function fixedDecision(named: NamedPlan, lastStage: Stage | undefined, nowMs: number): Decision {
  const choice =
    named.plan.mode === "fixed" ? { group: "", reason: "fixed" } : { group: "regular", reason: "free_first" };
  return decisionFor(named, categoryOf(named.plan, ""), choice, lastStage, nowMs);
}
