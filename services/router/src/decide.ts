import { lazy } from "@turnpike/concurrency";
import type { Decision, DecisionRequest } from "@turnpike/contracts/decision";
import { type PlanStore, publishFirstVersion } from "@turnpike/plans";
import { fixedDecision } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service-kit";

/** Makes the decisions that a caller cannot make itself: with an external decider, or for a plan with no version yet. */
export class Decisions {
  readonly #context: ServiceContext;
  readonly #store: PlanStore;
  /** Loaded at first use, because most installations have no external decider. */
  readonly #external = lazy(async () => (await import("./deciders/external.ts")).openExternalDeciders(this.#context));

  constructor(context: ServiceContext, store: PlanStore) {
    this.#context = context;
    this.#store = store;
  }

  async decide(request: DecisionRequest): Promise<Decision> {
    const startedAt = performance.now();
    // The plan may have been added to the config since this replica started.
    if (!this.#store.find(request.plan, request.version))
      await publishFirstVersion(this.#context, this.#store, request.plan);
    const named = await this.#store.get(request.plan, request.version);
    const { decider } = named.plan;
    if (!decider) return fixedDecision(named, request.lastStage, Date.now());

    const consultation =
      decider.protocol === "local" ? undefined : await (await this.#external()).ask(named, decider, request);
    const { decisionFromDecider } = await import("@turnpike/plans/decide");
    const decision = decisionFromDecider(named, request, Date.now(), consultation);
    return { ...decision, durationMs: Math.round(performance.now() - startedAt) };
  }

  async close(): Promise<void> {
    await (await this.#external.peek())?.close();
  }
}
