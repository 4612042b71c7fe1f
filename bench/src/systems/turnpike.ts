import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { NatsCluster } from "@turnpike/tests/cluster/nats-cluster";
import { type Client, replyTimeoutMs } from "../driver.ts";
import { type SessionService, sessionService } from "../grpc-client.ts";
import { anthropic, httpClient } from "../http-client.ts";
import { loopback } from "../rig.ts";
import { prompt, type Setting, type System } from "../system.ts";
import { serverVersion, startServer } from "./servers.ts";

const root = join(import.meta.dirname, "../../..");
const cli = join(root, "bin/turnpike");
const key = randomUUID();

const plans = {
  fixed: { mode: "fixed", candidates: ["scripted/large"] },
  difficulty: { mode: "difficulty", regular: ["scripted/small"], primary: ["scripted/large"] },
};

type Variant = {
  plan?: keyof typeof plans;
  launch?: (setting: Setting) => Promise<Ports>;
  via?: "grpc" | "anthropic";
  runtime?: object;
};

type Ports = { http: number; grpc: number };

function configOf({ modelOrigin, workload }: Setting, plan: keyof typeof plans) {
  // The peers send the whole history with every turn, so no limit may shorten it here.
  const model = { contextWindow: 100_000_000, maxTokens: 8192, price: { input: 0.1, output: 0.4 } };
  const history = { dm: { maxMessages: 1_000_000, maxTokens: model.contextWindow } };
  const models = { small: model, large: model };
  const allow = workload.script.tool ? [workload.script.preferred?.name ?? "clock"] : [];
  return {
    keys: { bench: { secret: key, role: "admin" } },
    providers: { scripted: { protocol: "openai-chat", baseUrl: `${modelOrigin}/v1`, apiKey: "unused", models } },
    plans: { bench: plans[plan] },
    agents: { bench: { plan: "bench", prompt, history, tools: { allow } } },
  };
}

/** Runs `bin/turnpike` with the config and two free ports, and waits until it is ready. */
async function turnpike({ rig, profileDir }: Setting, name: string, args: string[], env = {}): Promise<Ports> {
  const ports = { http: await rig.freePort(), grpc: await rig.freePort() };
  const flags = ["--config", "turnpike.json5", "--http-port", `${ports.http}`, "--grpc-port", `${ports.grpc}`];
  const profiling = profileDir && {
    NODE_OPTIONS: `--cpu-prof --cpu-prof-dir=${JSON.stringify(join(profileDir, name))}`,
  };
  rig.spawn(name, cli, [...args, ...flags], { ...env, ...profiling });
  await rig.ready(`${loopback(ports.http)}/readyz`);
  return ports;
}

const up = (setting: Setting, env = {}) =>
  turnpike(setting, "turnpike", ["up", "--data", join(setting.rig.dir, "data")], env);

async function upOnThreeNodes(setting: Setting): Promise<Ports> {
  const { url } = setting.rig.adopt(await NatsCluster.start({ launcher: setting.rig.launcher }), (cluster) =>
    cluster.stop(),
  );
  return up(setting, { NATS_URL: url });
}

async function serveEach(setting: Setting): Promise<Ports> {
  const env = {
    NATS_URL: (await startServer(setting.rig, "NATS")).url,
    DATABASE_URL: (await startServer(setting.rig, "Postgres")).url,
  };
  const serve = (service: string) => turnpike(setting, service, ["serve", service], env);
  for (const service of ["router", "projector", "tool-executor", "compaction", "turn-runner"]) await serve(service);
  return serve("ingress");
}

/** The projector folds the log in order, so once a new session is listed, all that came before it is projected. */
async function awaitProjector(client: Client, sessions: SessionService): Promise<void> {
  const marker = randomUUID();
  await client(marker, { messages: [], tools: [] })({ text: "Anything else?", idempotencyKey: marker, onText() {} });
  const deadline = performance.now() + replyTimeoutMs;
  while (!(await sessions.recentSessions()).includes(marker)) {
    if (performance.now() > deadline) throw new Error(`The projector did not catch up in ${replyTimeoutMs / 1000} s.`);
    await sleep(50);
  }
}

let versions: Promise<Record<string, string>> | undefined;

async function prepare() {
  // The CLI sets the checkout up on first use, which needs the user's environment to reach the registry.
  execFileSync(cli, ["up", "--help"], { stdio: ["ignore", "ignore", "inherit"] });
  const commit = execFileSync("git", ["describe", "--always", "--dirty"], { cwd: root, encoding: "utf8" }).trim();
  return { Turnpike: commit, ...(await serverVersion("NATS")), ...(await serverVersion("Postgres")) };
}

function variant(
  name: string,
  serves: System["serves"],
  { plan = "fixed", launch = up, via, runtime }: Variant,
): System {
  return {
    name,
    serves,
    prepare: () => (versions ??= prepare()),
    async start(setting) {
      const { rig, workload } = setting;
      writeFileSync(join(rig.dir, "turnpike.json5"), JSON.stringify({ ...configOf(setting, plan), runtime }));
      const ports = await launch(setting);
      const sessions = sessionService(rig, ports.grpc, key);
      const target = {
        origin: loopback(ports.http),
        model: workload.context ? "bench" : "agent/bench",
        headers: { authorization: `Bearer ${key}` },
        ...(via === "anthropic" && { protocol: anthropic }),
      };
      const client = via === "grpc" ? sessions.chatWith("bench") : httpClient(rig, target);
      return { client, settle: () => awaitProjector(client, sessions) };
    },
  };
}

export const turnpikes = [
  variant("turnpike", ["turns", "gateway"], {}),
  variant("turnpike-difficulty", ["turns", "gateway"], { plan: "difficulty" }),
  variant("turnpike-grpc", ["turns"], { via: "grpc" }),
  variant("turnpike-split", ["turns"], { launch: serveEach }),
  variant("turnpike-three-nodes", ["turns"], { launch: upOnThreeNodes, runtime: { streamReplicas: 3 } }),
  variant("turnpike-translated", ["gateway"], { via: "anthropic" }),
];
