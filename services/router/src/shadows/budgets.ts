import { hash, randomUUID } from "node:crypto";
import { Backoff } from "@turnpike/concurrency";
import type { Budget } from "@turnpike/config";
import { modelName } from "@turnpike/contracts/candidates";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Amount } from "@turnpike/contracts/ledger";
import { ShadowSpend } from "@turnpike/contracts/shadow_job";
import type { ModelCall, ModelCallContext } from "@turnpike/inference";
import { SharedValue } from "@turnpike/nats";
import type { PlanStore } from "@turnpike/plans";
import { needsPrices } from "@turnpike/plans/shadow-budget";
import type { ServiceContext } from "@turnpike/service-kit";
import { type AccountBudget, add, amountOf, NANO_USD_PER_USD, subtract, ZERO } from "@turnpike/tenancy";
import { isWithin, reserve, roomFor, settle } from "./spend.ts";

/** Shadows leave the rest of a tenant's or a caller's budget to its live calls. */
const SHADOWS_SHARE = 0.9;
/** How long a call waits for running calls to give back what they have reserved. */
const MAX_WAIT_MS = 60_000;
const POLLING = { initialDelayMs: 20, maxDelayMs: 1000 };

type Release = (cost: Amount) => void;
type Reserved = Release | "later" | "none";

/** Reserves the worst case of each call of a shadow or a judge before it is made, so that no budget is overshot. */
export class ShadowBudgets {
  readonly #context: ServiceContext;
  readonly #plans: PlanStore;
  readonly #spendByPlan = new Map<string, SharedValue<ShadowSpend>>();
  /** What this replica's running calls have reserved, for each tenant and caller that has a budget. */
  readonly #reservedByAccount = new Map<string, Amount>();
  readonly #warned = new Set<string>();

  constructor(context: ServiceContext, plans: PlanStore) {
    this.#context = context;
    this.#plans = plans;
  }

  /** Whether the budget of the tenant, the caller or the plan could not count a call without a price. */
  async requiresPrice({ address, origin }: ModelCallContext): Promise<boolean> {
    const budgets = await this.#context.ledger.budgetsOf(address.tenant, origin.key);
    return [...budgets, this.#budgetOf(origin.plan)].some(needsPrices);
  }

  async allowanceFor(call: ModelCall): Promise<ModelCall["allowance"]> {
    const { address, origin, signal } = call;
    const [{ tenant }, { plan }] = [address, origin];
    const budgets = await this.#context.ledger.budgetsOf(tenant, origin.key);
    if (budgets.length === 0 && !this.#budgetOf(plan)) return undefined;
    return async (candidate, worstCase) => {
      const worst = worstCase();
      if (worst.costUsd === undefined && (await this.requiresPrice(call))) {
        throw new TurnpikeError(
          "invalid",
          "no_price",
          "The model has no price, so a budget in dollars cannot count it.",
        );
      }
      const amount = amountOf(worst);
      this.#warnIfNeverCovered(plan, modelName(candidate), amount);
      const releases: Release[] = [];
      const releaseAll = (cost: Amount) => {
        for (const release of releases) release(cost);
      };
      try {
        for (const budget of budgets) {
          releases.push(await waitForRoom(() => this.#reserveOfAccount(tenant, budget, amount), signal));
        }
        releases.push(await waitForRoom(() => this.#reserveOfPlan(plan, amount), signal));
      } catch (error) {
        releaseAll(ZERO);
        throw error;
      }
      return (attempt) => releaseAll(amountOf(attempt));
    };
  }

  /** Waits until the calls that have ended are counted. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#spendByPlan.values().map((spend) => spend.read()));
  }

  /** The active version's, so that a lower budget also holds for the jobs that are waiting. */
  #budgetOf(plan: string): Budget | undefined {
    const budget = this.#plans.find(plan, 0)?.plan.shadow?.budget;
    return budget && { usd: budget.usd, tokens: budget.tokens, per: budget.per === "day" ? "day" : "month" };
  }

  /** Such a call is refused while nothing has been spent, which a sample's `budget_spent` alone would not explain. */
  #warnIfNeverCovered(plan: string, model: string, worst: Amount): void {
    const budget = this.#budgetOf(plan);
    const key = JSON.stringify([plan, model, budget]);
    if (!budget || isWithin(budget, worst) || this.#warned.has(key)) return;
    this.#warned.add(key);
    this.#context.logger.warn(
      { plan, model, worstUsd: worst.nanoUsd / NANO_USD_PER_USD, worstTokens: worst.tokens },
      "one call's worst case is more than the whole of shadow.budget: raise the budget, or lower the model's maxTokens",
    );
  }

  async #reserveOfPlan(plan: string, amount: Amount): Promise<Reserved> {
    const { bus, logger } = this.#context;
    const budget = this.#budgetOf(plan);
    if (!budget) return () => {};
    const spend = this.#spendByPlan.get(plan) ?? new SharedValue(bus.nats, "shadows", hash("sha1", plan), ShadowSpend);
    this.#spendByPlan.set(plan, spend);
    const wanted = { id: randomUUID(), timeMs: Date.now(), amount };
    const room = roomFor(await spend.change((current) => reserve(current, budget, wanted)), budget, wanted);
    if (room !== "now") return room;
    return (cost) => {
      spend
        .change((current) => settle(current, wanted.id, cost))
        .catch((err: unknown) => logger.warn({ err, plan }, "a shadow counts against its budget at its worst case"));
    };
  }

  async #reserveOfAccount(tenant: string, budget: AccountBudget, amount: Amount): Promise<Reserved> {
    const { ledger } = this.#context;
    const id = `${tenant}/${budget.account}`;
    const [status] = await ledger.statusesOf(tenant, [budget]);
    const { usd = 0, tokens = 0 } = status?.spent ?? {};
    const share = {
      ...budget,
      usd: (budget.usd ?? Infinity) * SHADOWS_SHARE,
      tokens: (budget.tokens ?? Infinity) * SHADOWS_SHARE,
    };
    const spent = add({ nanoUsd: usd * NANO_USD_PER_USD, tokens }, amount);
    const reserved = () => this.#reservedByAccount.get(id) ?? ZERO;
    if (!isWithin(share, spent)) return "none";
    if (!isWithin(share, add(spent, reserved()))) return "later";
    this.#reservedByAccount.set(id, add(reserved(), amount));
    // The reservation stays until the ledger has the call's cost.
    return () => void ledger.flush().finally(() => this.#reservedByAccount.set(id, subtract(reserved(), amount)));
  }
}

async function waitForRoom(tryToReserve: () => Promise<Reserved>, signal: AbortSignal): Promise<Release> {
  const backoff = new Backoff(POLLING);
  for (const giveUpAt = performance.now() + MAX_WAIT_MS; ; await backoff.wait(signal)) {
    const reserved = await tryToReserve();
    if (typeof reserved === "function") return reserved;
    if (reserved === "later" && !signal.aborted && performance.now() < giveUpAt) continue;
    throw new TurnpikeError("exhausted", "budget_spent", "What is left of the budget does not cover this call.");
  }
}
