// Autopilot tunes two things in a plan: its thresholds and its decider. This file keeps them apart from what people set.
import { Judge, Plan, type PlanVersion } from "@turnpike/contracts/plan";
import type { Change } from "@turnpike/contracts/plan_service";
import { lastEdit } from "@turnpike/versions";
import { changesBetween } from "./changes.ts";

/** A plan with the thresholds and the decider of another, which has the same categories. */
export function withTuning(plan: Plan, { categories, decider }: Plan): Plan {
  const thresholds = new Map(categories.map(({ id, threshold }) => [id, threshold]));
  return {
    ...plan,
    categories: plan.categories.map((own) => ({ ...own, threshold: thresholds.get(own.id) ?? own.threshold })),
    decider,
  };
}

/**
 * What publishing a person's draft stores, and how that changes the plan. The version keeps autopilot's tuning unless
 * the draft changes something that its proof depends on.
 */
export function overActive(
  draft: PlanVersion,
  active: PlanVersion | undefined,
  versions: readonly PlanVersion[],
): { version: PlanVersion; changes: Change[] } {
  const origin = active && versions[active.tunedFrom - 1]?.plan;
  if (!origin || !active.plan || !draft.plan) return { version: draft, changes: changesOf(active, draft) };
  const untuned = withTuning(active.plan, origin);
  if (provedPart(untuned) === provedPart(draft.plan)) {
    const version = { ...draft, plan: withTuning(draft.plan, active.plan), tunedFrom: active.tunedFrom };
    return { version, changes: changesOf(active, version) };
  }
  const changes = changesOf(active, draft);
  // A person may write down the very threshold that autopilot has chosen. That still changes what they have set.
  return { version: draft, changes: changes.length > 0 ? changes : changesBetween(untuned, draft.plan) };
}

/** The copy of an earlier version that a rollback publishes. If that undoes a move of autopilot, it pauses autopilot. */
export function restored(target: PlanVersion, versions: readonly PlanVersion[]): PlanVersion {
  const { plan, number } = target;
  const undoesMove = versions.slice(number).some(({ move }) => move);
  return {
    ...target,
    plan: plan?.autopilot && undoesMove ? { ...plan, autopilot: { ...plan.autopilot, paused: true } } : plan,
    source: lastEdit(versions.slice(0, number))?.source ?? target.source,
    restores: number,
    move: undefined,
  };
}

/** How two versions differ: in what the config file can say, and in whether autopilot is paused. */
export function changesOf(from: Pick<PlanVersion, "plan"> | undefined, to: Pick<PlanVersion, "plan">): Change[] {
  const paused = (plan: Plan | undefined) => (plan?.autopilot?.paused ? "true" : "");
  const [before, after] = [paused(from?.plan), paused(to.plan)];
  const changes = changesBetween(from?.plan, to.plan);
  return before === after ? changes : [...changes, { path: "autopilot.paused", before, after }];
}

/** All of a plan that a proof depends on, as text to compare. */
function provedPart({ shadow, autopilot, decider, omitsContent: _, ...rest }: Plan): string {
  const part = Plan.create({
    ...rest,
    decider: decider && { ...decider, weights: "" },
    shadow: { judge: Judge.create({ ...shadow?.judge, timeoutMs: 0 }) },
    autopilot: autopilot && { maxLoss: autopilot.maxLoss },
  });
  return JSON.stringify(part);
}
