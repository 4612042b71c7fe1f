import { Attempt } from "@turnpike/contracts/attempt";
import type { Meter } from "@turnpike/providers";
import type { ServiceContext } from "@turnpike/service-kit";
import type { ModelCall } from "./model-call.ts";

type Budgets = Awaited<ReturnType<ServiceContext["ledger"]["budgetsOf"]>>;

/** Charges each attempt of one call to the ledger. */
export class LedgerMeter implements Meter {
  readonly requiresPrice: boolean;
  readonly requiresOutputLimit: boolean;
  /** Resolves when the charges so far are on their way to the log. */
  charged: Promise<void> | undefined;
  readonly #ledger: ServiceContext["ledger"];
  readonly #call: ModelCall;
  readonly #budgets: Budgets;

  constructor(ledger: ServiceContext["ledger"], call: ModelCall, budgets: Budgets) {
    // A budget that also has a limit in tokens can count a call without a price.
    this.requiresPrice = budgets.some(({ tokens }) => tokens === undefined);
    this.requiresOutputLimit = budgets.length > 0 || call.allowance !== undefined;
    this.#budgets = budgets;
    this.#ledger = ledger;
    this.#call = call;
  }

  readonly start: Meter["start"] = async (candidate, worstCase) => {
    const { address, origin, signal, allowance, compare } = this.#call;
    const settle = allowance && (await allowance(candidate, worstCase));
    try {
      const planned = { origin, candidate, budgets: this.#budgets, worstCase, signal };
      const charge = await this.#ledger.open(address.tenant, planned);
      return (attempt) => {
        this.charged = charge.close(Object.assign(attempt, compare?.(attempt)));
        settle?.(attempt);
      };
    } catch (error) {
      settle?.(Attempt.create({ candidate, outcome: "skipped" }));
      throw error;
    }
  };
}
