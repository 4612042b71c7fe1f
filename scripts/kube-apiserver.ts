import { execFileSync, spawn, spawnSync } from "node:child_process";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { mkdtempDisposableSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../packages/testkit/src/free-port.ts";

const PROGRAMS = ["etcd", "kube-apiserver", "kubectl", "helm"];
const TIMEOUT_MS = 180_000;

/** Runs kubectl or helm against the test API server, and never against any other cluster. */
export type Run = (program: string, args: readonly string[], input?: unknown) => string;

/** Starts a real kube-apiserver on loopback. With no nodes or controllers, it validates and stores but runs nothing. */
export async function startApiServer(running: DisposableStack): Promise<Run> {
  const missing = PROGRAMS.filter((program) => spawnSync(program, ["--help"]).error);
  if (missing.length > 0)
    throw new Error(`Not on PATH: ${missing.join(", ")}. docs/kubernetes.md says how to get them.`);
  const cwd = running.use(mkdtempDisposableSync(join(tmpdir(), "turnpike-kube-"))).path;
  const [etcd, peers, port, token] = [await freePort(), await freePort(), await freePort(), randomUUID()];
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const cluster = { server: `https://127.0.0.1:${port}`, "certificate-authority": "apiserver.crt" };
  const kubeconfig = {
    clusters: [{ name: "test", cluster }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  writeFileSync(join(cwd, "kubeconfig"), JSON.stringify(kubeconfig), { mode: 0o600 });
  writeFileSync(join(cwd, "accounts.key"), privateKey.export({ type: "pkcs1", format: "pem" }));
  writeFileSync(join(cwd, "tokens.csv"), `${token},admin,1,system:masters\n`);

  const env = { PATH: process.env.PATH, HOME: cwd, KUBECONFIG: join(cwd, "kubeconfig") };
  const log = openSync(join(cwd, "log"), "a");
  const start = (program: string, flags: Record<string, unknown>) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const server = spawn(program, args, { cwd, env, stdio: ["ignore", log, log] });
    running.defer(() => void server.kill("SIGKILL"));
  };
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${etcd}`, `http://127.0.0.1:${peers}`];
  start("etcd", {
    "listen-client-urls": etcdUrl,
    "advertise-client-urls": etcdUrl,
    "listen-peer-urls": peerUrl,
    "initial-advertise-peer-urls": peerUrl,
    "initial-cluster": `default=${peerUrl}`,
  });
  start("kube-apiserver", {
    "etcd-servers": etcdUrl,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "endpoint-reconciler-type": "none",
    "cert-dir": ".",
    "token-auth-file": "tokens.csv",
    "authorization-mode": "RBAC",
    "service-account-issuer": cluster.server,
    "service-account-key-file": "accounts.key",
    "service-account-signing-key-file": "accounts.key",
    "service-cluster-ip-range": "10.96.0.0/24",
  });

  const giveUpAt = Date.now() + TIMEOUT_MS;
  while (spawnSync("kubectl", ["get", "--raw", "/readyz"], { env }).status !== 0) {
    if (Date.now() > giveUpAt) throw new Error(`The API server did not start:\n${readFileSync(join(cwd, "log"))}`);
    await sleep(1000);
  }
  return (program, args, input) =>
    execFileSync(program, args, { env, input: JSON.stringify(input), encoding: "utf8", stdio: "pipe" });
}
