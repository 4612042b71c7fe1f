import type { Config } from "@turnpike/config";
import type { Candidate } from "@turnpike/contracts/attempt";
import type { Inference, ModelCall, ModelCallContext, ModelCallResult } from "@turnpike/inference";
import { resolveEndpoint } from "@turnpike/providers";
import type { ShadowBudgets } from "./budgets.ts";

/** Makes the model calls of shadows and judges: behind live calls, and within their plan's budget. */
export class ShadowModels implements Pick<Inference, "call" | "describe"> {
  readonly describe: Inference["describe"];
  readonly #inference: Inference;
  readonly #budgets: ShadowBudgets;
  readonly #config: () => Config;

  constructor(inference: Inference, budgets: ShadowBudgets, config: () => Config) {
    this.describe = inference.describe;
    this.#inference = inference;
    this.#budgets = budgets;
    this.#config = config;
  }

  async call(call: ModelCall): Promise<ModelCallResult> {
    return this.#inference.call({ ...call, allowance: await this.#budgets.allowanceFor(call), isBackground: true });
  }

  speaks({ provider }: Candidate, protocol: string): boolean {
    const endpoint = resolveEndpoint(provider, this.#config().providers, process.env);
    return typeof endpoint !== "string" && endpoint.protocol === protocol;
  }

  /** Why this replica cannot call a model whatever the request, as a sample records it. Empty if it can. */
  async obstacleTo(candidate: Candidate, payer: ModelCallContext): Promise<string> {
    const { problem, cooldownUntilMs } = this.#inference.health(candidate);
    if (problem && cooldownUntilMs === 0) return "shadow_unavailable";
    return (await this.lacksPrice(candidate, payer)) ? "no_price" : "";
  }

  /** Whether a budget in dollars could not count the model's calls. */
  async lacksPrice(candidate: Candidate, payer: ModelCallContext): Promise<boolean> {
    return !this.describe(candidate).price && this.#budgets.requiresPrice(payer);
  }
}
