import type { Hooks } from "@turnpike/hooks";
import type { Bus } from "@turnpike/log";
import type { Models } from "@turnpike/models";
import type { Plans } from "@turnpike/plans";
import type { ServiceContext } from "@turnpike/service";
import type { Policy } from "@turnpike/session";
import type { Tasks } from "@turnpike/tasks";
import type { Catalogs } from "./catalogs.ts";
import type { SessionStore } from "./session-store.ts";

/** What the sessions on one replica share. */
export interface Runner {
  /** Names this process in the leases that it takes. */
  readonly id: number;
  readonly bus: Bus;
  readonly config: ServiceContext["config"];
  readonly limits: ServiceContext["limits"];
  readonly logger: ServiceContext["logger"];
  readonly store: SessionStore;
  readonly models: Models;
  readonly plans: Plans;
  readonly tasks: Tasks;
  readonly hooks: Hooks;
  readonly catalogs: Catalogs;
  policyOf(agentId: string): Policy;
}
