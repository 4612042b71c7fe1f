import type { Candidate } from "@turnpike/contracts/attempt";
import { candidateOf } from "@turnpike/contracts/candidates";
import { Decision, type DecisionRequest, type Stage } from "@turnpike/contracts/decision";
import { distinct, fixedDecision } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service";
import { bound } from "./bound.ts";
import { DECIDE } from "./procedures.ts";
import { PlanStore } from "./store.ts";

/** The published plans. Wherever a name is taken, "provider/model" is a fixed plan of one that is never published. */
export interface Plans {
  /** Versions and saved drafts, for those who show or change plans. */
  readonly store: PlanStore;
  /** The published plans. */
  names(): string[];
  /** Without I/O, for a plan that asks no decider. Undefined when `decide` is needed. Version 0 is the active one. */
  fixedDecision(plan: string, version: number, lastStage: Stage | undefined): Decision | undefined;
  /** Whether the plan's decider reads `earlierTurns`. */
  readsHistory(plan: string): boolean;
  /** All of the active version's, the regular groups first. */
  candidates(plan: string): Candidate[];
  /** Asks the router, and waits up to a minute for one to be up. The request may be of any size. */
  decide(request: DecisionRequest, signal: AbortSignal): Promise<Decision>;
  close(): Promise<void>;
}

const ROUTER_PATIENCE_MS = 60_000;

const isModel = (plan: string) => plan.includes("/");

export async function openPlans(context: ServiceContext): Promise<Plans> {
  const store = await PlanStore.open(context);
  const plans: Plans = {
    store,
    names: () => store.published(),
    fixedDecision(plan, version, lastStage) {
      if (isModel(plan)) return { ...Decision.create(), plan, reason: "fixed", candidates: [candidateOf(plan)] };
      const named = store.find(plan, version);
      return named && !named.plan.decider ? fixedDecision(named, lastStage, Date.now()) : undefined;
    },
    readsHistory: (plan) => (store.find(plan, 0)?.plan.decider?.protocol ?? "local") !== "local",
    candidates(plan) {
      if (isModel(plan)) return [candidateOf(plan)];
      const all = store.find(plan, 0)?.plan.categories.flatMap(({ candidates }) => candidates) ?? [];
      return distinct(
        all.toSorted((one, other) => Number(one.group === "primary") - Number(other.group === "primary")),
      );
    },
    async decide(request, signal) {
      const fixed = plans.fixedDecision(request.plan, request.version, request.lastStage);
      return fixed ?? context.bus.procedures.call(DECIDE, bound(request), { signal, patienceMs: ROUTER_PATIENCE_MS });
    },
    close: () => store.close(),
  };
  return plans;
}
