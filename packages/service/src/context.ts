import type { Config } from "@turnpike/config";
import { connectBus } from "@turnpike/log";
import { destination, pino } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import type { ServiceContext } from "./service.ts";

export interface ContextOptions {
  readonly config: () => Config;
  readonly configFile?: string | undefined;
  readonly natsUrl: string;
  readonly databaseUrl?: string | undefined;
  /** A pino level, or "silent". Logs are JSON lines on stderr. */
  readonly logLevel: string;
}

/** The caller closes `bus` after its services have stopped. */
export async function openContext({
  config,
  configFile,
  natsUrl,
  databaseUrl,
  logLevel,
}: ContextOptions): Promise<ServiceContext> {
  const metrics = new Registry();
  // The default samples the event loop every 10 ms, which an idle process would feel.
  collectDefaultMetrics({ register: metrics, eventLoopMonitoringPrecision: 500 });
  return {
    config,
    configFile,
    bus: await connectBus({ url: natsUrl, ...config().runtime }),
    databaseUrl: databaseUrl ?? "",
    logger: pino({ level: logLevel, base: null }, destination({ fd: 2, sync: true })),
    metrics,
  };
}
