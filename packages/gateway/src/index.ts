import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service";
import type { Gateway } from "./gateway.ts";

/** The gateway loads on first use, so that an ingress for hosted agents alone does not pay for it. */
export class LazyGateway {
  readonly #context: ServiceContext;
  readonly #plans: Plans;
  #opening: Promise<Gateway> | undefined;

  constructor(context: ServiceContext, plans: Plans) {
    this.#context = context;
    this.#plans = plans;
  }

  open(): Promise<Gateway> {
    this.#opening ??= import("./gateway.ts")
      .then(({ openGateway }) => openGateway(this.#context, this.#plans))
      .catch((error: unknown) => {
        this.#opening = undefined;
        throw error;
      });
    return this.#opening;
  }

  async close(): Promise<void> {
    await (await this.#opening)?.close();
  }
}
