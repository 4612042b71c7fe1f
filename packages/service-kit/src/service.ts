import type { EventEmitter } from "node:events";
import type { Agents } from "@turnpike/agents";
import type { Config, ServiceName } from "@turnpike/config";
import type { Bus } from "@turnpike/event-store";
import type { Callers, KeyRing, Ledger, Limits, People } from "@turnpike/tenancy";
import type { Logger } from "pino";
import type { Registry } from "prom-client";

/** What every service is started with. Under `turnpike up`, all services share one context. */
export interface ServiceContext {
  /** Returns the current config, which may be reloaded. Call it at each use, and keep nothing from it beyond a turn. */
  readonly config: () => Config;
  /** Emits after each reload of the config. */
  readonly reloads: EventEmitter<{ reload: [] }>;
  /** Where the config came from. Plans read their drafts from it. */
  readonly configFile?: string | undefined;
  /** The one service that this process runs. It is undefined under `turnpike up`, which runs them all. */
  readonly service?: ServiceName | undefined;
  readonly bus: Bus;
  readonly keys: KeyRing;
  readonly people: People;
  readonly callers: Callers;
  readonly agents: Agents;
  readonly ledger: Ledger;
  readonly limits: Limits;
  /** Empty for a service that was given none. Every service starts while Postgres is down. */
  readonly databaseUrl: string;
  /** Never give it secrets or message text. */
  readonly logger: Logger;
  readonly metrics: Registry;
}

export interface Service {
  /** Finishes the work in progress, or hands it to another replica. The bus is closed afterwards. */
  stop(): Promise<void>;
}

/** How long a stopping service waits for its work before handing it to another replica. */
export const DRAIN_MS = 20_000;
