import { execFileSync, spawn, spawnSync } from "node:child_process";
import { appendFileSync, chownSync, copyFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { natsBinary, startPostgres } from "@turnpike/dev-servers";
import { freePort } from "@turnpike/testkit";
import { afterAll, expect, test } from "vitest";
import { turnpike } from "./src/process.ts";
import { KEYS, Stack } from "./src/stack.ts";

const stack = await Stack.start({ idle: true });
const file = (name) => join(stack.dir, name);

/** Each is its own authority. */
function certify(name) {
  const options =
    "req -x509 -nodes -newkey rsa:2048 -subj /CN=localhost -addext subjectAltName=DNS:localhost,IP:127.0.0.1";
  execFileSync("openssl", [...options.split(" "), "-out", file(`${name}.crt`), "-keyout", file(`${name}.key`)], {
    stdio: "pipe",
  });
}
for (const name of ["first", "second"]) certify(name);

/** A NATS that wants a client certificate and a password. */
async function startNats(name, sync) {
  const [port, monitor] = [await freePort(), `127.0.0.1:${await freePort()}`];
  const config = `listen: "127.0.0.1:${port}", http: "${monitor}"
    authorization { user: turnpike, password: "p@ss:word/123", timeout: 10 }
    tls { cert_file: first.crt, key_file: first.key, ca_file: second.crt, verify: true, timeout: 10 }
    jetstream { store_dir: ${name}, sync_interval: ${sync} }`;
  writeFileSync(file(`${name}.conf`), config);
  const server = spawn(await natsBinary(), ["-c", `${name}.conf`], { cwd: stack.dir, stdio: "ignore" });
  while (!(await fetch(`http://${monitor}/healthz`).catch(() => {}))?.ok)
    await new Promise((later) => setTimeout(later, 20));
  const files = new URLSearchParams({ ca: file("first.crt"), cert: file("second.crt"), key: file("second.key") });
  const NATS_URL = `tls://turnpike:${encodeURIComponent("p@ss:word/123")}@localhost:${port}?${files}`;
  return { server, env: { NATS_URL, NATS_MONITOR_URL: monitor } };
}

async function startSecurePostgres() {
  await (await startPostgres({ dir: file("postgres") })).stop();
  const data = file("postgres/data");
  for (const kind of ["crt", "key"]) {
    writeFileSync(join(data, `server.${kind}`), readFileSync(file(`first.${kind}`)), { mode: 0o600 });
    chownSync(join(data, `server.${kind}`), statSync(data).uid, statSync(data).gid);
  }
  appendFileSync(join(data, "postgresql.conf"), "\nssl = on\n");
  writeFileSync(join(data, "pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256\n");
  return startPostgres({ dir: file("postgres") });
}

const [nats, lazyNats, postgres] = await Promise.all([
  startNats("eager", "always"),
  startNats("lazy", "2m"),
  startSecurePostgres(),
]);
afterAll(async () => {
  for (const { server } of [nats, lazyNats]) server.kill("SIGKILL");
  await postgres.stop();
  await stack.stop();
});
const env = { ...nats.env, DATABASE_URL: `${postgres.url}?sslmode=verify-full&sslrootcert=${file("first.crt")}` };
const doctor = async (more) => {
  const { code, stdout } = await turnpike(["doctor", "--json"], { ...env, ...more }).finished;
  return { code, findings: JSON.parse(stdout).map(({ check, level, text }) => `${level} ${check}: ${text}`) };
};
const hasGrpcurl = !spawnSync("grpcurl", ["-version"]).error;

test("every connection is encrypted, and a renewed certificate needs no restart", async ({ annotate }) => {
  const install = (name) => ["crt", "key"].map((kind) => copyFileSync(file(`${name}.${kind}`), file(`live.${kind}`)));
  install("first");
  const [ingress] = await Promise.all([
    stack.serve("ingress", env, ["--tls-cert", file("live.crt"), "--tls-key", file("live.key")]),
    stack.serve("turn-runner", env),
    stack.serve("projector", env),
  ]);
  const cli = (ca, ...args) =>
    stack.cli(args, { env: { TURNPIKE_URL: ingress.url.replace("http", "https"), NODE_EXTRA_CA_CERTS: file(ca) } });
  const grpcurl = (ca, method) => ["-cacert", file(ca), "-H", `x-api-key: ${KEYS.admin.secret}`, ingress.grpc, method];
  const listOverGrpc = (ca) => String(execFileSync("grpcurl", grpcurl(ca, "turnpike.v1.SessionService/List")));

  expect((await cli("first.crt", "chat", "--agent", "main", "--session", "sealed", "hi")).stdout).toBe("echo: hi\n");
  await expect(fetch(`${ingress.url}/healthz`)).rejects.toThrow();
  if (hasGrpcurl) expect(listOverGrpc("first.crt")).toContain("sealed");

  install("second");
  await ingress.printed(/Reloaded the certificate/);
  expect((await cli("second.crt", "session", "list")).stdout).toContain("sealed");
  if (!hasGrpcurl) return annotate("gRPC was not tried, because grpcurl is not installed");
  expect(listOverGrpc("second.crt")).toContain("sealed");

  // A health watch has no end of its own, so the drain has to end it.
  const watch = spawn("grpcurl", grpcurl("second.crt", "grpc.health.v1.Health/Watch"));
  const said = watch.stderr.toArray();
  await new Promise((serving) => watch.stdout.once("data", serving));
  ingress.signal("SIGTERM");
  expect((await said).join("")).toContain("This replica is stopping");
  expect((await ingress.finished).code).toBe(0);
});

test("a key of another certificate stops the start", async () => {
  const starting = stack.serve("ingress", env, ["--tls-cert", file("first.crt"), "--tls-key", file("second.key")]);
  await expect(starting).rejects.toThrow(/Cannot use the certificate .*first.crt with the key .*mismatch/);
});

test("doctor passes good servers, and fails those that another authority signed", async () => {
  const good = await doctor();
  expect(good.findings).toEqual(
    expect.arrayContaining(["ok nats: NATS syncs every write.", expect.stringContaining("over TLS")]),
  );
  expect(good.code).toBe(0);
  const distrust = (url) => url.replace("first.crt", "second.crt");
  expect(await doctor({ NATS_URL: distrust(env.NATS_URL), DATABASE_URL: distrust(env.DATABASE_URL) })).toEqual({
    code: 1,
    findings: [
      expect.stringMatching(/^fault nats: .*certificate/),
      expect.stringMatching(/^fault postgres: .*certificate/),
    ],
  });
});

test("doctor and the start-up report a NATS that does not sync, or may not", async () => {
  const found = (code, pattern) => ({ code, findings: expect.arrayContaining([expect.stringMatching(pattern)]) });
  expect(await doctor(lazyNats.env)).toEqual(found(1, /^fault nats: NATS at .* does not sync/));
  expect(await doctor({ NATS_MONITOR_URL: "" })).toEqual(found(0, /^warning nats: Cannot tell whether NATS syncs/));
  const router = await stack.serve("router", lazyNats.env);
  await router.printed(/"level":"error".*does not sync/);
  expect(await (await fetch(`${router.url}/metrics`)).text()).toContain("\nturnpike_nats_syncs 0\n");
});
