import { createServer } from "node:http";
import { loadConfig } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import { answerProbe, listen, openContext, type ServiceContext } from "@turnpike/service";
import { Argument, Command } from "commander";
import { port } from "../options.ts";
import { BACK_SERVICES, stopSignal } from "../services.ts";

interface Options {
  readonly config: string;
  readonly host: string;
  readonly httpPort: number;
  readonly grpcPort: number;
}

export function command(): Command {
  return new Command("serve")
    .description("run one service against NATS_URL and DATABASE_URL")
    .addArgument(new Argument("<service>").choices(["ingress", ...Object.keys(BACK_SERVICES)]))
    .requiredOption("--config <file>", "the config file")
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--http-port <port>", "for /healthz, /readyz and /metrics, and ingress's HTTP API", port, 7400)
    .option("--grpc-port <port>", "for ingress's gRPC API", port, 7401)
    .action(serve);
}

async function serve(name: string, options: Options): Promise<void> {
  const stopped = stopSignal();
  const config = await loadConfig(options.config, process.env);
  const context = await openContext({
    config: () => config,
    configFile: options.config,
    natsUrl: required("NATS_URL"),
    databaseUrl: name === "ingress" || name === "projector" ? required("DATABASE_URL") : undefined,
    logLevel: process.env.TURNPIKE_LOG_LEVEL || "info",
  });
  const { stop, ...ports } = await start(name, context, options);
  context.logger.info({ service: name, ...ports }, "ready");

  const lost = await Promise.race([
    stopped,
    context.bus.nats.connection.closed().then((error) => error ?? new Error("NATS closed the connection.")),
  ]);
  if (lost) throw lost;
  await stop();
  await context.bus.close();
  process.exit(0);
}

async function start(name: string, context: ServiceContext, { host, httpPort, grpcPort }: Options) {
  const startBackService = BACK_SERVICES[name];
  if (!startBackService) return (await import("@turnpike/ingress")).startIngress(context, { host, httpPort, grpcPort });

  let ready = false;
  const probes = createServer((request, response) => void answerProbe(context, request, response, !ready));
  // The port comes first, so that a service which cannot have it takes no work.
  const listening = await listen(probes, { host, port: httpPort });
  const service = await startBackService(context);
  ready = true;
  const stop = () => {
    ready = false;
    return service.stop();
  };
  return { host, httpPort: listening, stop };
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
