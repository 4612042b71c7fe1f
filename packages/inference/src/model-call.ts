import type { Attempt } from "@turnpike/contracts/attempt";
import type { CallOrigin } from "@turnpike/contracts/ledger";
import type { Address } from "@turnpike/nats";
import type { CallResult, Meter, ModelRequest, ProviderCall } from "@turnpike/providers";

/** The session that a call is made for, and who is charged for it. */
export interface ModelCallContext {
  readonly address: Address;
  readonly origin: CallOrigin;
}

export interface ModelCall extends ModelCallContext, Omit<ProviderCall, "meter" | "address"> {
  /** The plan that the candidates are from, if it may not be the one in `origin`. */
  readonly plan?: string;
  /**
   * Turns the messages that the hooks have passed into what the model is sent. A caller that rewrites a conversation,
   * as a summary does, uses this so that the hooks see the same messages as they do in a step.
   */
  readonly render?: (request: ModelRequest) => ModelRequest | Promise<ModelRequest>;
  /** For a plan's step: compares an attempt with the primary group alone. The result becomes part of the attempt. */
  readonly compare?: ((attempt: Attempt) => Pick<Attempt, "baseline" | "cacheAccount"> | undefined) | undefined;
  /** Called when the provider has said all that it will, which is a moment before the result. */
  readonly onEnd?: () => void;
  /** The `beforeModel` hooks have already passed these messages for this purpose, so they are not asked again. */
  readonly hasPassedHooks?: boolean;
  /** A further limit on spending, besides the budgets of the tenant and the caller. Each attempt needs its permission first. */
  readonly allowance?: Meter["start"];
}

export type ModelCallResult = CallResult & {
  /** The request as the `beforeModel` hooks left it, if they changed it. */
  readonly rewritten?: ModelRequest;
};
