import type { Models } from "@turnpike/models";
import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service";
import type { Backlog } from "./backlog.ts";
import type { GatewaySessions } from "./sessions.ts";

/** What the gateway's requests share. */
export interface GatewayContext extends ServiceContext {
  readonly plans: Plans;
  readonly models: Models;
  readonly sessions: GatewaySessions;
  readonly backlog: Backlog;
}
