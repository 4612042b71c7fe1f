import { type Lazy, lazy } from "@turnpike/concurrency";
import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service-kit";
import type { Gateway } from "./gateway.ts";

/** The gateway loads on first use, so that an ingress for hosted agents alone does not pay for it. */
export class LazyGateway {
  readonly open: Lazy<Gateway>;

  constructor(context: ServiceContext, plans: Plans) {
    this.open = lazy(async () => (await import("./gateway.ts")).openGateway(context, plans));
  }

  async close(): Promise<void> {
    await (await this.open.peek())?.close();
  }
}
