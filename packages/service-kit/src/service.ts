import type { Config, ServiceName } from "@turnpike/config";
import type { Bus } from "@turnpike/event-store";
import type { Ledger, Limits } from "@turnpike/tenancy";
import type { Logger } from "pino";
import type { Registry } from "prom-client";

/** What every service is started with. Under `up` they share one. */
export interface ServiceContext {
  /** Call it at each use, and keep nothing from it beyond a turn. */
  readonly config: () => Config;
  /** Where the config came from. Plans read their drafts from it. */
  readonly configFile?: string | undefined;
  /** The one service that this process runs. Under `up` there is none. */
  readonly service?: ServiceName | undefined;
  readonly bus: Bus;
  readonly ledger: Ledger;
  readonly limits: Limits;
  /** Only ingress and the projector use Postgres, and both start while it is down. */
  readonly databaseUrl: string;
  /** Never give it secrets or message text. */
  readonly logger: Logger;
  readonly metrics: Registry;
}

export interface Service {
  /** Finishes or hands over the work in hand. The bus is closed afterwards. */
  stop(): Promise<void>;
}

/** How long a stopping service waits for its work before handing it to another replica. */
export const DRAIN_MS = 20_000;
