import { type CallerLimits, type Config, pickLimits } from "@turnpike/config";
import type { KeyRing } from "./keys.ts";
import { limitsFromMessage, limitsToMessage, NO_LIMITS } from "./limits/caller-limits.ts";

export interface NamedLimits {
  /** As in `Caller.key`. */
  readonly name: string;
  readonly limits: CallerLimits;
}

/** Finds callers' limits by their names, for work that outlives the request that authenticated them. */
export class Callers {
  readonly #config: () => Config;
  readonly #keys: KeyRing;

  constructor(config: () => Config, keys: KeyRing) {
    this.#config = config;
    this.#keys = keys;
  }

  /**
   * The limits of the caller whose `Caller.key` or `CallOrigin.key` is `name`. It answers at once for a caller that this
   * replica knows. A name that is empty or unknown has none.
   */
  limitsOf(tenant: string, name: string): CallerLimits | Promise<CallerLimits> {
    if (name === "") return NO_LIMITS;
    const configured = this.#config().keys[name];
    if (configured?.tenant === tenant) return pickLimits(configured);
    const key = this.#keys.named({ tenant, name });
    if (key instanceof Promise) return key.then((found) => limitsFromMessage(found?.limits));
    return limitsFromMessage(key.limits);
  }

  /** The tenant's valid callers that have limits of their own. */
  async list(tenant: string): Promise<NamedLimits[]> {
    const { keys } = this.#config();
    const configured = Object.entries(keys).filter(([, key]) => key.tenant === tenant && limitsToMessage(key));
    const created = (await this.#keys.list()).filter(
      (key) => key.tenant === tenant && key.limits && keys[key.name]?.tenant !== tenant,
    );
    return [
      ...configured.map(([name, key]) => ({ name, limits: pickLimits(key) })),
      ...created.map(({ name, limits }) => ({ name, limits: limitsFromMessage(limits) })),
    ];
  }
}
