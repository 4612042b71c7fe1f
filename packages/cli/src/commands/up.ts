import { join, resolve } from "node:path";
import { lockDataDir, startNats } from "@turnpike/dev-servers";
import type { Command } from "commander";
import { announce } from "../connection.ts";
import { port } from "../options.ts";
import { type JsonOption, note, print, table, withJson } from "../output.ts";
import { BACK_SERVICES, stopSignal } from "../services.ts";
import { keepPostgres } from "../up/postgres.ts";

interface Options extends JsonOption {
  readonly config?: string;
  readonly data: string;
  readonly httpPort: number;
  readonly grpcPort: number;
}

const HOST = "127.0.0.1";

export function define(command: Command): Command {
  return withJson(command)
    .option("--config <file>", "the config file (default: turnpike.json5, if there is one)")
    .option("--data <dir>", "where NATS and Postgres keep their data", ".turnpike")
    .option("--http-port <port>", "for the HTTP API", port, 7400)
    .option("--grpc-port <port>", "for the gRPC API", port, 7401)
    .action(async (options: Options) => {
      await up(options);
      process.exit();
    });
}

async function up(options: Options): Promise<void> {
  const { env } = process;
  const stopped = stopSignal();
  const data = resolve(options.data);
  // Parts are stopped in the reverse of their start order, so each still has its dependencies while it drains.
  await using running = new AsyncDisposableStack();
  running.defer(lockDataDir(data).release);

  const { localSetup } = await import("../up/setup.ts");
  const { config, configFile, key, model, scripted } = await localSetup(options.config, data, env);
  const failures: Promise<string>[] = [];
  const ownNats = async () => {
    const server = await startNats({ dir: join(data, "nats") });
    running.defer(server.stop);
    failures.push(server.exited);
    return server.url;
  };
  const ownPostgres = async () => running.adopt(await keepPostgres(join(data, "postgres")), ({ stop }) => stop()).url;
  // Import the services' code while the servers start.
  const starting = [
    env.NATS_URL || ownNats(),
    env.DATABASE_URL || ownPostgres(),
    import("@turnpike/service-kit"),
    import("@turnpike/ingress"),
  ] as const;
  // If one server fails, the other must have finished starting before it can be stopped.
  await Promise.allSettled(starting);
  const [natsUrl, databaseUrl, service, { startIngress }] = await Promise.all(starting);

  const logLevel = env.TURNPIKE_LOG_LEVEL || "warn";
  const context = await service.openContext({
    config: config.current,
    configFile,
    natsUrl,
    databaseUrl,
    logLevel,
    onLog,
  });
  running.defer(context.bus.close);
  service.reportConfigChanges(context, config);
  service.reportNatsSync(context, env.NATS_URL ? await service.checkNatsSync(env.NATS_MONITOR_URL) : service.SYNCS);
  const services = await Promise.all(Object.values(BACK_SERVICES).map((start) => start(context)));
  running.defer(async () => void (await Promise.all(services.map((service) => service.stop()))));
  const ingress = await startIngress(context, { host: HOST, httpPort: options.httpPort, grpcPort: options.grpcPort });
  running.defer(ingress.stop);

  const [url, grpc] = [`http://${HOST}:${ingress.httpPort}`, `${HOST}:${ingress.grpcPort}`];
  running.defer(announce({ url, key }));
  const agents = Object.keys(config.current().agents);
  const facts = [
    // The key is in the URL fragment, which browsers do not send. The console removes it from the address bar.
    ["Console", `${url}/#key=${encodeURIComponent(key)}`],
    ["HTTP", url],
    ["gRPC", grpc],
    ["Key", key],
    ["Agents", agents.join(", ") || "none"],
    ["Data", data],
  ];
  print(options, { url, grpc, key, agents, data, model }, () => {
    return `Turnpike is up. Ctrl-C stops it.\n\n${table(model ? [...facts, ["Model", model]] : facts)}\n`;
  });
  if (scripted && !options.json) await (await import("../up/tour.ts")).showTour({ url, key }, stopped);

  const failure = await Promise.race([stopped, ...failures]);
  note(failure ?? "Stopping. Ctrl-C again stops at once; the next start resumes what is left.");
  if (failure) process.exitCode = 1;
}

/** Prints a JSON log line as a sentence, because the log of `up` is read by a person. */
function onLog(line: string): void {
  const { msg, level: _level, time: _time, service: _service, err, ...fields } = JSON.parse(line);
  const { cause = err?.message, ...facts } = fields;
  const about = Object.entries(facts).map(([name, value]) => `${name} ${value}`);
  note([msg, about.length > 0 && `(${about.join(", ")})`, cause && `- ${cause}`].filter(Boolean).join(" "));
}
