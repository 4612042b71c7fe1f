import type { Candidate } from "@turnpike/contracts/attempt";
import { candidateOf } from "@turnpike/contracts/candidates";
import { Decision, type DecisionRequest, type Stage } from "@turnpike/contracts/decision";
import { TurnpikeError } from "@turnpike/contracts/error";
import { ownerOf } from "@turnpike/contracts/owned-name";
import { distinct, fixedDecision, type NamedPlan } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service-kit";
import { deciderRefusal } from "./allowed.ts";
import { bound } from "./bound.ts";
import { type CacheTracking, trackCaches } from "./cache-tracking.ts";
import { fallbackReporter } from "./fallback-reporter.ts";
import { DECIDE } from "./rpc.ts";
import { PlanStore } from "./store.ts";

/** What a decider is shown of a session. */
type Conversation = Omit<DecisionRequest, "tenant" | "plan" | "version">;

/**
 * The published plans. Any method that takes a plan's name also accepts "provider/model", which means an unpublished
 * fixed plan with that one candidate. A tenant's own plan goes by its full name. Version 0 means the active version.
 */
export interface Plans extends CacheTracking {
  /** Versions and saved drafts, for those who show or change plans. */
  readonly store: PlanStore;
  /** The short names of the published plans that a tenant can use. Without a tenant, the operator's. */
  names(tenant?: string): string[];
  /**
   * Decides without I/O and without reading the clock, for a plan that has no decider or has the local one. Returns
   * undefined when the caller must await `decide`: for an external decider, for a version that this replica has not
   * seen yet, and until a first `decide` has loaded the local decider. `conversation` is called only for a decider.
   */
  decideNow(
    plan: string,
    version: number,
    lastStage: Stage | undefined,
    nowMs: number,
    conversation: () => Conversation,
  ): Decision | undefined;
  /** Whether the plan's decider reads `earlierTurns`. */
  readsHistory(plan: string): boolean;
  /** All candidates of the active version, the regular groups first. */
  candidates(plan: string): Candidate[];
  /**
   * Decides for any plan. It asks the router only for an external decider, or for a plan of the config that has no
   * version yet. The request may be of any size.
   */
  decide(request: DecisionRequest, signal: AbortSignal): Promise<Decision>;
  close(): Promise<void>;
}

/** The longest wait for a router. A plan without a version waits this long, since only a router can publish it. */
const ROUTER_TIMEOUT_MS = 60_000;

const isModel = (plan: string) => plan.includes("/");
const hasExternalDecider = (named: NamedPlan | undefined) => (named?.plan.decider?.protocol ?? "local") !== "local";

export async function openPlans(context: ServiceContext): Promise<Plans> {
  const store = await PlanStore.open(context);
  const reportFallback = fallbackReporter(context);
  let deciding: typeof import("./decide.ts") | undefined;

  async function loadDeciding() {
    deciding ??= await import("./decide.ts");
    return deciding;
  }

  async function decide(request: DecisionRequest, signal: AbortSignal): Promise<Decision> {
    const { plan, version, lastStage } = request;
    const immediate = plans.decideNow(plan, version, lastStage, Date.now(), () => request);
    if (immediate) return immediate;
    if (!store.find(plan, version)) await store.catchUp();
    if (!store.find(plan, 0) && version === 0 && context.config().plans[plan]) {
      return askRouter(request, signal, ROUTER_TIMEOUT_MS);
    }
    const named = await store.get(plan, version);
    if (hasExternalDecider(named)) return askExternalDecider(named, request, signal);
    if (!named.plan.decider) return fixedDecision(named, lastStage, Date.now());
    return (await loadDeciding()).decisionFromDecider(named, request, Date.now());
  }

  /** If no router answers within the decider's timeout, that counts as a failure of the decider. */
  async function askExternalDecider(named: NamedPlan, request: DecisionRequest, signal: AbortSignal) {
    const startedAt = performance.now();
    const owner = ownerOf(named.name);
    if (owner && deciderRefusal(context.config(), owner, named.plan.decider?.name)) {
      const failure = { fallbackCause: "not_allowed: the operator does not allow this decider", judgeAttempts: [] };
      return (await loadDeciding()).decisionFromDecider(named, request, Date.now(), failure);
    }
    try {
      return await askRouter(request, signal, Math.min(named.plan.decider?.timeoutMs ?? 0, ROUTER_TIMEOUT_MS));
    } catch (error) {
      if (!(error instanceof TurnpikeError && error.code === "service_unavailable")) throw error;
      const failure = { fallbackCause: "unavailable: no router answered", judgeAttempts: [] };
      const decision = (await loadDeciding()).decisionFromDecider(named, request, Date.now(), failure);
      return { ...decision, durationMs: Math.round(performance.now() - startedAt) };
    }
  }

  function askRouter(request: DecisionRequest, signal: AbortSignal, timeoutMs: number): Promise<Decision> {
    return context.bus.rpc.call(DECIDE, bound(request), { signal, timeoutMs: timeoutMs });
  }

  const plans: Plans = {
    ...trackCaches(context.config, store),
    store,
    names: (tenant) => store.namesFor(tenant),
    decideNow(plan, version, lastStage, nowMs, conversation) {
      if (isModel(plan)) return { ...Decision.create(), plan, reason: "fixed", candidates: [candidateOf(plan)] };
      const named = store.find(plan, version);
      if (!named || hasExternalDecider(named)) return undefined;
      if (!named.plan.decider) return fixedDecision(named, lastStage, nowMs);
      return deciding?.decisionFromDecider(named, { tenant: "", plan, version, ...conversation() }, nowMs);
    },
    readsHistory: (plan) => hasExternalDecider(store.find(plan, 0)),
    candidates(plan) {
      if (isModel(plan)) return [candidateOf(plan)];
      const all = store.find(plan, 0)?.plan.categories.flatMap(({ candidates }) => candidates) ?? [];
      return distinct(
        all.toSorted((one, other) => Number(one.group === "primary") - Number(other.group === "primary")),
      );
    },
    async decide(request, signal) {
      const decision = await decide(request, signal);
      if (decision.fallbackCause) reportFallback(decision);
      return decision;
    },
    close: () => store.close(),
  };
  return plans;
}
