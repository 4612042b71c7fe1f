import type { Decision, DecisionRequest } from "@turnpike/contracts/decision";
import { type PlanStore, publishFirstVersion } from "@turnpike/plans";
import { type Answers, applyRule, fixedDecision } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service";
import { Counter } from "prom-client";
import { answerLocally } from "./deciders/local.ts";
import type { Consultation, OutsideDeciders } from "./deciders/outside.ts";

const NOT_CONSULTED: Consultation = { fallbackCause: "", judgeAttempts: [] };
/** With its decider down, a plan does not gamble on work that `local` cannot even place. */
const UNPLACED: Answers["verdict"] = { group: "primary", reason: "decision_fallback", explanation: "" };
const NO_DEGREE =
  "The decider's answer on difficulty was missing, or its probabilities for the two levels did not add up to 1.";

/** Asks a plan's decider, or `local` when that fails, and applies the group rule. */
export class Decisions {
  readonly #context: ServiceContext;
  readonly #store: PlanStore;
  readonly #fallbacks: Counter<"plan">;
  #outside: Promise<OutsideDeciders> | undefined;

  constructor(context: ServiceContext, store: PlanStore) {
    this.#context = context;
    this.#store = store;
    this.#fallbacks = new Counter({
      name: "turnpike_decider_fallbacks_total",
      help: "Decisions that the local decider made because the plan's own failed.",
      labelNames: ["plan"],
      registers: [context.metrics],
    });
  }

  async decide(request: DecisionRequest): Promise<Decision> {
    const startedAt = performance.now();
    // The config may have gained the plan since this replica started.
    if (!this.#store.find(request.plan, request.version))
      await publishFirstVersion(this.#context, this.#store, request.plan);
    const named = await this.#store.get(request.plan, request.version);
    const { decider } = named.plan;
    if (!decider) return fixedDecision(named, request.lastStage, Date.now());

    const { answers, fallbackCause, judgeAttempts } =
      decider.protocol === "local" ? NOT_CONSULTED : await (await this.#openOutside()).ask(named, decider, request);
    let used = answers ?? answerLocally(named.plan, request);
    if (fallbackCause) {
      if (used.category === undefined) used = { ...used, verdict: UNPLACED };
      this.#fallbacks.inc({ plan: named.name });
      this.#context.logger.warn(
        { plan: named.name },
        `Decider "${decider.name}" gave way to local (${fallbackCause}).`,
      );
    }
    const decision = applyRule(named, request, used, Date.now());
    if (decision.reason === "degree_unavailable") decision.explanation = NO_DEGREE;
    return {
      ...decision,
      decider: fallbackCause ? "local" : decider.name,
      fallbackCause,
      judgeAttempts,
      durationMs: Math.round(performance.now() - startedAt),
    };
  }

  async close(): Promise<void> {
    await (await this.#outside)?.close();
  }

  /** Loaded on first use, because most routers only ever need `local`. */
  #openOutside(): Promise<OutsideDeciders> {
    this.#outside ??= import("./deciders/outside.ts")
      .then((module) => module.openOutsideDeciders(this.#context))
      .catch((error: unknown) => {
        // NATS may have been away, so the next decision tries again.
        this.#outside = undefined;
        throw error;
      });
    return this.#outside;
  }
}
