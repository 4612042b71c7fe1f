import { damagedSessions } from "@turnpike/backup";
import { loadConfig, parseConfig, SERVICE_NAMES, type ServiceName } from "@turnpike/config";
import { AdminServiceDefinition, type DamagedSession } from "@turnpike/contracts/admin_service";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { LOG_STREAM } from "@turnpike/event-store";
import { Blobs, connectNats } from "@turnpike/nats";
import { openDatabase } from "@turnpike/projections/store";
import { checkNatsSync, SYNCS } from "@turnpike/service-kit";
import { type Command, Option } from "commander";
import { api, connection } from "../connection.ts";
import { describeDamage } from "../damaged-session.ts";
import { type JsonOption, print, withJson } from "../output.ts";

interface Options extends JsonOption {
  readonly config?: string;
  readonly models?: boolean;
  readonly service?: ServiceName;
}

interface Finding {
  readonly check: string;
  readonly level: "ok" | "warning" | "fault";
  readonly text: string;
}

const TIMEOUT_MS = 5000;

export function define(command: Command): Command {
  return withJson(command)
    .option("--config <file>", "the config file to check")
    .option("--models", "make small paid calls to each model of the config, by default turnpike.json5")
    .addOption(new Option("--service <name>", "ask only for this service's variables").choices(SERVICE_NAMES))
    .action(doctor);
}

async function doctor(options: Options): Promise<void> {
  const { NATS_URL, DATABASE_URL, TURNPIKE_URL } = process.env;
  const { config = options.models ? "turnpike.json5" : undefined } = options;
  const checks = [
    config && run("config", () => checkConfig(config, options.service)),
    config && options.models && run("models", () => callModels(config, options.service)),
    config &&
      (options.service ?? "ingress") === "ingress" &&
      run("sign-in", () => checkSignIn(config, options.service)),
    NATS_URL && run("nats", () => checkNats(NATS_URL)),
    DATABASE_URL && run("postgres", () => checkPostgres(DATABASE_URL)),
    (TURNPIKE_URL || !(config || NATS_URL || DATABASE_URL)) && run("turnpike", () => checkRunning(!NATS_URL)),
  ];
  const findings = (await Promise.all(checks)).flatMap((found) => found || []);
  print(options, findings, () =>
    findings.map(({ check, level, text }) => `${level.padEnd(7)}  ${check.padEnd(8)}  ${text}`).join("\n"),
  );
  if (findings.some(({ level }) => level === "fault")) process.exitCode = 1;
}

type Findings = AsyncGenerator<[level: Finding["level"], text: string]>;

/** Runs one check and collects its findings. If the check throws, the error becomes its last finding. */
async function run(check: string, findingsOf: () => Findings): Promise<Finding[]> {
  const findings: Finding[] = [];
  try {
    for await (const [level, text] of findingsOf()) findings.push({ check, level, text });
  } catch (error) {
    findings.push({ check, level: "fault", text: describeError(error) });
  }
  return findings;
}

async function* checkConfig(file: string, service: ServiceName | undefined): Findings {
  await loadConfig(file, process.env, service);
  yield ["ok", `${file} is valid.`];
}

async function* callModels(file: string, service: ServiceName | undefined): Findings {
  // The check of the config reports what is wrong with it.
  const config = await loadConfig(file, process.env, service).catch(() => undefined);
  if (config) yield* (await import("../check-models.ts")).checkModels(config);
}

async function* checkSignIn(file: string, service: ServiceName | undefined): Findings {
  const { signIn } = (await loadConfig(file, process.env, service).catch(() => undefined)) ?? {};
  if (!signIn) return;
  const { Provider, describeFailure } = await import("@turnpike/sign-in/provider");
  try {
    // A provider checks the client before it refuses a token that it does not know.
    await new Provider(signIn).refresh("turnpike-doctor");
    yield ["ok", `${signIn.issuer} answers, and does not refuse Turnpike's client.`];
  } catch (error) {
    yield ["fault", `${signIn.issuer} cannot sign anybody in: ${describeFailure(error)}`];
  }
}

/** Checks the NATS server and its streams, without storing anything on the server. */
async function* checkNats(url: string): Findings {
  const nats = await connectNats({ url, ...parseConfig({}).runtime });
  const { connection, manager } = nats;
  try {
    yield ["ok", `NATS ${connection.info?.version} answers, with JetStream.`];
    const { syncs, text } = await checkNatsSync(process.env.NATS_MONITOR_URL);
    yield [syncs ? "ok" : syncs === false ? "fault" : "warning", text];
    const streams = await Array.fromAsync(manager.streams.list());
    const log = streams.find(({ config }) => config.name === LOG_STREAM);
    if (log) yield ["ok", `The log has ${log.state.messages} commits in ${Math.ceil(log.state.bytes / 1e6)} MB.`];
    if (log?.config.num_replicas === 1 && connection.info?.cluster) {
      yield ["warning", "NATS is a cluster, but the log is on one server. Set runtime.streamReplicas to 3."];
    }
    for (const { config, cluster } of streams) {
      const lost = cluster?.replicas?.filter(({ offline }) => offline).map(({ name }) => name) ?? [];
      if (cluster && !cluster.leader) yield ["fault", `${config.name} has no leader.`];
      else if (lost.length > 0) yield ["warning", `${config.name} is offline on ${lost.join(", ")}.`];
    }
    if (log) yield* checkBodies(damagedSessions(nats, new Blobs(nats)));
  } finally {
    await connection.close();
  }
}

async function* checkBodies(damaged: AsyncIterable<DamagedSession>): Findings {
  let isWhole = true;
  for await (const session of damaged) {
    isWhole = false;
    yield ["fault", describeDamage(session)];
  }
  if (isWhole) yield ["ok", "Every commit has its body."];
}

async function* checkPostgres(url: string): Findings {
  await using sql = openDatabase(url, { max: 1 });
  if (await isBehindPooler(sql)) {
    return yield [
      "fault",
      "DATABASE_URL leads to a connection pooler, such as PgBouncer. Give Postgres's own address.",
    ];
  }
  const [server] = await sql<{ version: string; number: number; encrypted: boolean; creates: boolean }[]>`
    select current_setting('server_version') as version, current_setting('server_version_num')::int as number,
      ssl as encrypted, has_database_privilege(current_database(), 'create') as creates
    from pg_stat_ssl where pid = pg_backend_pid()`;
  yield ["ok", `Postgres ${server?.version} answers, ${server?.encrypted ? "over" : "without"} TLS.`];
  if (Number(server?.number) < 140_000) yield ["fault", "Turnpike needs Postgres 14 or later."];
  if (!server?.creates) yield ["fault", "The user may not create schemas in this database, which the projector does."];
}

/**
 * Whether a pooler refuses or drops the settings that each connection starts with. Reads depend on those settings, and
 * the projector's lock on a session of its own.
 */
async function isBehindPooler(sql: ReturnType<typeof openDatabase>): Promise<boolean> {
  try {
    const [setting] = await sql<{ source: string }[]>`select source from pg_settings where name = 'jit'`;
    return setting?.source !== "client";
  } catch (error) {
    if (error instanceof Error && /unsupported startup parameter/i.test(error.message)) return true;
    throw error;
  }
}

async function* checkRunning(shouldCheckBodies: boolean): Findings {
  const url = connection().url.replace(/\/+$/, "");
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  await api(PlanServiceDefinition).list({}, signal);
  yield ["ok", `${url} answers, and takes the key.`];
  const ready = await fetch(`${url}/readyz`, { signal });
  if (!ready.ok) yield ["fault", `It is not ready: ${(await ready.text()).trim()}.`];
  const metrics = await (await fetch(`${url}/metrics`, { signal })).text();
  const gauge = (name: string) => new RegExp(`^turnpike_${name} (\\d)`, "m").exec(metrics)?.[1];
  if (gauge("config_in_force") === "0") yield ["fault", "It refused the last edit of its config. Its log says why."];
  if (gauge("nats_syncs") === "1") yield ["ok", SYNCS.text];
  else if (gauge("nats_syncs") === "0") yield ["fault", 'Its NATS does not sync. Give it "sync_interval: always".'];
  else yield ["warning", "It cannot tell whether its NATS syncs. Its log says why."];
  try {
    if (shouldCheckBodies) yield* checkBodies(api(AdminServiceDefinition).listDamagedSessions({}));
  } catch (error) {
    if (!(error instanceof TurnpikeError && error.kind === "forbidden")) throw error;
    yield ["warning", 'The log was not checked for damaged sessions. That needs an admin key of the tenant "default".'];
  }
}
