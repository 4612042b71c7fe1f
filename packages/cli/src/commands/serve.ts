import { createServer } from "node:http";
import { loadConfig, Reloading, SERVICE_NAMES, type ServiceName } from "@turnpike/config";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import {
  answerProbe,
  checkNatsSync,
  createLogger,
  listen,
  openContext,
  reportConfigChanges,
  reportNatsSync,
  type ServiceContext,
} from "@turnpike/service-kit";
import { Argument, type Command } from "commander";
import { port, positiveInteger } from "../options.ts";
import { BACK_SERVICES, stopSignal } from "../services.ts";

interface Options {
  readonly config: string;
  readonly host: string;
  readonly httpPort: number;
  readonly grpcPort: number;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly linger?: number;
}

export function define(command: Command): Command {
  return command
    .addArgument(new Argument("<service>").choices(SERVICE_NAMES))
    .requiredOption("--config <file>", "the config file")
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--http-port <port>", "for /healthz, /readyz and /metrics, and ingress's HTTP API", port, 7400)
    .option("--grpc-port <port>", "for ingress's gRPC API", port, 7401)
    .option("--tls-cert <file>", "ingress serves HTTP and gRPC over TLS, with this PEM certificate")
    .option("--tls-key <file>", "the certificate's private key")
    .option("--linger <seconds>", "after SIGTERM, ingress is unready but serves for this long", positiveInteger)
    .action((name: ServiceName, options: Options) => serve(name, options).catch((error) => die(name, error)));
}

/** Logs a fatal error and exits. The line is JSON like the rest of the log, and is written at any log level. */
function die(service: ServiceName, error: unknown): never {
  createLogger({ level: "fatal", service, secrets: () => [] }).fatal(describeError(error));
  process.exit(1);
}

function databaseUrlOf(name: ServiceName): string | undefined {
  if (name === "ingress" || name === "projector") return required("DATABASE_URL");
  // The router needs Postgres only for autopilot, and tool-executor only for knowledge.
  return name === "router" || name === "tool-executor" ? process.env.DATABASE_URL : undefined;
}

async function serve(name: ServiceName, options: Options): Promise<void> {
  const stopped = stopSignal();
  if (!options.tlsCert !== !options.tlsKey) throw badOptions("Give both --tls-cert and --tls-key.");
  if (options.tlsCert && name !== "ingress") throw badOptions(`Only ingress serves TLS: ${name} has no API.`);
  const config = await Reloading.open([options.config], () => loadConfig(options.config, process.env, name));
  const context = await openContext({
    config: config.current,
    service: name,
    configFile: options.config,
    natsUrl: required("NATS_URL"),
    databaseUrl: databaseUrlOf(name),
    logLevel: process.env.TURNPIKE_LOG_LEVEL || "info",
  });
  reportConfigChanges(context, config);
  reportNatsSync(context, await checkNatsSync(process.env.NATS_MONITOR_URL));
  const { stop, ...ports } = await start(name, context, options);
  context.logger.info(ports, "ready");

  const lost = await Promise.race([
    stopped,
    context.bus.nats.connection.closed().then((error) => error ?? new Error("NATS closed the connection.")),
  ]);
  if (lost) throw lost;
  context.logger.info("draining");
  await stop();
  await context.bus.close();
  process.exit(0);
}

async function start(name: string, context: ServiceContext, options: Options) {
  const { host, httpPort, grpcPort, tlsCert: cert, tlsKey: key, linger = 0 } = options;
  const startBackService = BACK_SERVICES[name];
  if (!startBackService) {
    const { startIngress } = await import("@turnpike/ingress");
    const tls = cert && key ? { cert, key } : undefined;
    return startIngress(context, { host, httpPort, grpcPort, tls, lingerMs: linger * 1000 });
  }

  let ready = false;
  const probes = createServer((request, response) => void answerProbe(context, request, response, !ready));
  // Bind the port first, so that a service that cannot get its port fails before it takes any work.
  const listening = await listen(probes, { host, port: httpPort });
  const service = await startBackService(context);
  ready = true;
  const stop = () => {
    ready = false;
    return service.stop();
  };
  return { host, httpPort: listening, stop };
}

function badOptions(message: string): TurnpikeError {
  return new TurnpikeError("invalid", "bad_options", message);
}

function required(variable: string): string {
  const value = process.env[variable];
  if (value) return value;
  throw new TurnpikeError(
    "invalid",
    "missing_variable",
    `Set ${variable}, or use \`turnpike up\`, which starts its own servers.`,
  );
}
