import type { Config } from "@turnpike/config";
import { connectBus } from "@turnpike/log";
import { destination, pino } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import { Limits } from "./limits/limits.ts";
import type { ServiceContext } from "./service.ts";

export interface ContextOptions {
  readonly config: () => Config;
  readonly configFile?: string | undefined;
  readonly natsUrl: string;
  readonly databaseUrl?: string | undefined;
  /** A pino level, or "silent". */
  readonly logLevel: string;
  /** Takes each JSON line of the log, in place of stderr. */
  readonly onLog?: (line: string) => void;
}

/** The caller closes `bus` after its services have stopped. */
export async function openContext({
  config,
  configFile,
  natsUrl,
  databaseUrl,
  logLevel,
  onLog,
}: ContextOptions): Promise<ServiceContext> {
  const metrics = new Registry();
  // The default samples the event loop every 10 ms, which an idle process would feel.
  collectDefaultMetrics({ register: metrics, eventLoopMonitoringPrecision: 500 });
  const bus = await connectBus({ url: natsUrl, ...config().runtime });
  const logger = pino({ level: logLevel, base: null }, onLog ? { write: onLog } : destination({ fd: 2, sync: true }));
  return {
    config,
    configFile,
    bus,
    limits: new Limits(config, bus, logger),
    databaseUrl: databaseUrl ?? "",
    logger,
    metrics,
  };
}
