import { type Lazy, lazy } from "@turnpike/concurrency";
import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Gateway } from "./gateway.ts";

/** Loads the gateway on first use, so that an ingress that serves only hosted agents never loads its code. */
export class LazyGateway {
  readonly open: Lazy<Gateway>;

  constructor(context: ServiceContext, plans: Plans) {
    this.open = lazy(async () => (await import("./gateway.ts")).openGateway(context, plans));
  }

  async close(): Promise<void> {
    await (await this.open.peek())?.close();
  }
}
