import { spawn } from "node:child_process";
import { once } from "node:events";
import { glob, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Status } from "@turnpike/contracts/event";
import { natsBinary } from "@turnpike/dev-servers";
import { connectNats, ensureStream, RESERVE_STREAM } from "@turnpike/nats";
import { freePort } from "@turnpike/testkit";
import { afterAll, expect, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { outcomeOf, Stack } from "./src/stack.ts";

/** NATS on infra/nats.conf, with a limit that a test can reach. */
async function startSmallNats() {
  const [dir, port] = [await mkdtemp(join(tmpdir(), "turnpike-test-")), await freePort()];
  const shipped = await readFile(new URL("../infra/nats.conf", import.meta.url), "utf8");
  const config = shipped.replace("/data", dir).replace(/max_file_store: \w+/, "max_file_store: 8MB");
  await writeFile(join(dir, "nats.conf"), config.replace(/^http_port.*/m, `listen: "127.0.0.1:${port}"`));
  const server = spawn(await natsBinary(), ["-c", "nats.conf"], { cwd: dir, env: { QUOTED_PASSWORD: '"secret"' } });
  await new Promise((resolve) => server.stderr.on("data", (line) => line.includes("Server is ready") && resolve()));
  async function stop() {
    if (server.kill("SIGKILL")) await once(server, "exit");
    await rm(dir, { recursive: true });
  }
  return { url: `nats://turnpike:secret@127.0.0.1:${port}`, dir, stop };
}

const stack = await Stack.start({ nats: await startSmallNats(), idle: true });
afterAll(() => stack.stop());
let up = await stack.up();
const { nats, log, blobs, erasures } = await stack.bus();
const reserve = async () => (await nats.manager.streams.info(RESERVE_STREAM)).state.messages;

const withPicture = (bytes) => ({
  media: [{ mimeType: "image/png", source: { $case: "data", value: Buffer.alloc(bytes) } }],
});
const send = (request) => stack.sessions.send({ agent: "main", text: "queued", ...request });

/** Returns the messages that were accepted before the first refusal. */
async function fill() {
  const accepted = [];
  const sendForEver = async () => {
    for (;;) accepted.push(await send(withPicture(100_000)));
  };
  await expect(sendForEver()).rejects.toMatchObject({ kind: "unavailable", code: "storage_full" });
  // The refused picture gave back its first chunks, which may leave room for a little text.
  while ((await codeOf(send({ text: "x".repeat(20_000) }).then((one) => accepted.push(one)))) === "ok");
  return accepted;
}

test("a full store refuses new messages and can be read and backed up, and an erasure lets the accepted ones end", async () => {
  await expect.poll(reserve, { timeout: 30_000 }).toBe(64);
  const large = await stack.say("large", withPicture(5_000_000));
  const small = await stack.say("small");
  const answering = Promise.withResolvers();
  stack.fake.script = () => answering.promise;
  const accepted = await fill();
  answering.resolve("late");
  expect(accepted.length).toBeGreaterThan(2);
  expect((await stack.sessions.getTree(large)).nodes).toHaveLength(2);
  expect(JSON.parse((await stack.cli(["backup", "--json"])).stdout).sessions).toBe(accepted.length + 2);

  // Too little to make a difference, and it must not use the reserve up.
  expect((await stack.sessions.erase(small)).commits).toBeGreaterThan(0);
  expect((await stack.sessions.erase(large)).blobs).toBe(1);
  for (const one of accepted) {
    expect(await outcomeOf(stack.sessions.watch(one))).toMatchObject({ status: Status.COMPLETED, text: "late" });
    expect(await stack.events(one.sessionId, "messageEnded")).toHaveLength(1);
  }
  expect((await stack.sessions.list({})).sessions).toHaveLength(accepted.length);
  expect(await reserve()).toBe(64);
  expect((await stack.cli(["audit"])).stdout).toContain(large.sessionId);
});

test("an erasure that is killed after its tombstone finishes by itself on a full store", async () => {
  const doomed = { tenant: "default", sessionId: (await stack.say("doomed", withPicture(3_000_000))).sessionId };
  await up.kill();
  const victim = await stack.up({ TURNPIKE_FAULT: "erasure.after-tombstone:SIGKILL:1" });
  await fill();
  await Promise.all([codeOf(stack.sessions.erase(doomed)), victim.finished]);
  expect((await blobs.inventory(doomed)).count).toBe(1);
  up = await stack.up();
  await expect.poll(async () => (await erasures.depth()).total, { timeout: 30_000 }).toBe(0);
  expect([(await blobs.inventory(doomed)).count, await reserve()]).toEqual([0, 64]);
  await expect.poll(() => codeOf(stack.say("new")), { timeout: 30_000 }).toBe("ok");
});

test("Turnpike starts on a full store, and a retention that is set then frees it", async () => {
  const old = await stack.say("old", withPicture(2_000_000));
  await fill();
  await up.kill();
  await stack.configure({ limits: { retentionDays: 2 / 86_400 } });
  await stack.up();
  await expect.poll(() => log.latest({ tenant: "default", ...old }), { timeout: 30_000 }).toBeUndefined();
  await expect.poll(() => codeOf(stack.say("new")), { timeout: 30_000 }).toBe("ok");
});

test("a batch that fills the store leaves no copy of its text once there is room again", async ({ onTestFinished }) => {
  const server = await startSmallNats();
  onTestFinished(server.stop);
  const own = await connectNats({ url: server.url, streamReplicas: 1, leaseMs: 2000 });
  onTestFinished(() => own.connection.close());
  await ensureStream(own, { name: "FILLED", subjects: ["test.filled.*"] }, { groupCommit: true });
  const store = (_, at) => own.batching.store(`test.filled.${at}`, Buffer.alloc(30_000), {});
  const storeBatch = () => Promise.allSettled(Array.from({ length: 100 }, store));
  while ((await storeBatch()).every(({ status }) => status === "fulfilled"));

  await own.manager.streams.purge("FILLED");
  await expect.poll(() => Array.fromAsync(glob("**/batches/**/*.blk", { cwd: server.dir }))).toEqual([]);
  expect((await own.manager.streams.info("FILLED")).state.messages).toBe(0);
});
