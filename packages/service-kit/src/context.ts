import { EventEmitter } from "node:events";
import { setFlagsFromString } from "node:v8";
import { Agents } from "@turnpike/agents";
import type { Config, ServiceName } from "@turnpike/config";
import { connectBus } from "@turnpike/event-store";
import type { Tracer } from "@turnpike/nats";
import { Callers, KeyRing, Ledger, Limits, People } from "@turnpike/tenancy";
import type { Logger } from "pino";
import { collectDefaultMetrics, Registry } from "prom-client";
import { createLogger } from "./logger.ts";
import { budgetAlerts } from "./metrics/budgets.ts";
import { countCommits } from "./metrics/commits.ts";
import { measureNats } from "./metrics/nats.ts";
import type { ServiceContext } from "./service.ts";
import { V8_FLAGS } from "./v8-flags.ts";

export interface ContextOptions {
  readonly config: () => Config;
  readonly configFile?: string | undefined;
  readonly service?: ServiceName;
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
  service,
  natsUrl,
  databaseUrl,
  logLevel,
  onLog,
}: ContextOptions): Promise<ServiceContext> {
  for (const flag of V8_FLAGS) setFlagsFromString(flag);
  const metrics = new Registry();
  // By default the event loop is sampled every 10 ms, which uses noticeable CPU in an idle process.
  collectDefaultMetrics({ register: metrics, eventLoopMonitoringPrecision: 1000 });
  const secrets = () => [...config().tools.mask, ...passwordsIn(natsUrl), ...passwordsIn(databaseUrl)];
  const logger = createLogger({ level: logLevel, service, secrets, write: onLog });
  const bus = await connectBus({
    url: natsUrl,
    ...config().runtime,
    tracer: await openTracer(service, logger),
    onWorkFailed: ({ code, message }) => logger.error({ code, cause: message }, "stored work was given up"),
  });
  countCommits(metrics, bus);
  measureNats(metrics, bus);
  const keys = new KeyRing(bus.control, (err) => logger.error({ err }, "a key cannot be read"));
  const people = new People(bus.control, (err) => logger.error({ err }, "a person cannot be read"));
  const agents = new Agents(config, bus.control, (err) => logger.error({ err }, "a change to an agent cannot be read"));
  void bus.nats.connection.closed().then(() => Promise.all([keys.close(), people.close(), agents.close()]));
  const callers = new Callers(config, keys, people);
  const ledger = new Ledger(config, bus, callers, {
    onAlert: budgetAlerts(metrics, logger),
    onError: (err) => logger.warn({ err }, "the ledger cannot be written for now"),
  });
  return {
    config,
    configFile,
    service,
    bus,
    keys,
    people,
    callers,
    agents,
    reloads: new EventEmitter(),
    ledger,
    limits: new Limits(config, bus, callers, ledger),
    databaseUrl: databaseUrl ?? "",
    logger,
    metrics,
  };
}

async function openTracer(service: ServiceName | undefined, logger: Logger): Promise<Tracer | undefined> {
  const { OTEL_EXPORTER_OTLP_ENDPOINT, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT } = process.env;
  if (!OTEL_EXPORTER_OTLP_ENDPOINT && !OTEL_EXPORTER_OTLP_TRACES_ENDPOINT) return undefined;
  const { startTracing } = await import("./tracing.ts");
  return startTracing(service ? `turnpike-${service}` : "turnpike", (err) =>
    logger.warn({ err }, "spans were not sent"),
  );
}

/**
 * Finds the passwords in URLs, so that logs can mask them. Short ones are skipped, because a word such as "postgres"
 * also appears in log lines for other reasons.
 */
function passwordsIn(urls = ""): string[] {
  return urls.match(/(?<=:\/\/[^:@/]*:)[^@/]{9,}(?=@)/g) ?? [];
}
