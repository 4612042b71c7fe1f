import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { afterAll, expect, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";
import { filesHolding } from "./src/stored.ts";

const stack = await Stack.start({
  idle: true,
  config: {
    keys: { ...KEYS, brief: { secret: "brief-key", tenant: "brief" } },
    workers: { clerk: { agent: "main" } },
    tenants: { brief: { retentionDays: 2 / 86_400 } },
  },
});
afterAll(() => stack.stop());
const [projector] = await Promise.all(
  ["projector", "ingress", "router", "turn-runner", "tool-executor"].map((service) => stack.serve(service)),
);
const { log, inbox, erasures, blobs } = await stack.bus();
const tasks = stack.client(TaskServiceDefinition);
const SOON = { timeout: 50_000 };

const dirs = [stack.nats.dir, stack.postgres.dir].filter(Boolean);
const holders = async (text) => (await Promise.all(dirs.map((dir) => filesHolding(dir, text)))).flat();
const picture = (text) => [{ mimeType: "image/png", source: { $case: "data", value: Buffer.from(text) } }];
const dying = (service, point, visit = 1) => stack.serve(service, { TURNPIKE_FAULT: `${point}:SIGKILL:${visit}` });

/** A session with a picture and a finished task, which all hold the text. */
async function sessionHolding(text, session) {
  const { sessionId } = await stack.say(text, { session, media: picture(text) });
  const task = await tasks.submit({ worker: "clerk", text, parentId: sessionId });
  await expect.poll(() => stack.events(sessionId, "messageEnded"), SOON).toHaveLength(2);
  let commits = 0;
  for (const id of [task.id, sessionId]) {
    const address = { tenant: "default", sessionId: id };
    await expect.poll(() => inbox.peek(address, 0), SOON).toBeUndefined();
    commits += (await log.since(address, 0)).length;
  }
  await stack.sessions.list({});
  return { sessionId, task, commits };
}

// The first tombstone is the session's and the second its task's. The task's blobs go before the session's.
test.each([
  ["erasure.before-tombstone", 1],
  ["erasure.after-tombstone", 1],
  ["erasure.before-tombstone", 2],
  ["erasure.after-tombstone", 2],
  ["erasure.after-blobs", 2],
  ["erasure.before-ack", 1],
])(
  "with kill -9 at %s, visit %i, another replica finishes the erasure and the caller gets its report",
  async (point, visit) => {
    const text = `secret-${point}-${visit}`;
    const { sessionId, task, commits } = await sessionHolding(text);
    const victim = await dying("compaction", point, visit);
    const erasing = stack.sessions.erase({ sessionId });
    expect((await victim.finished).code).toBe(null);

    const successor = await stack.serve("compaction");
    expect(await erasing).toMatchObject({ commits, blobs: 1, tasks: 1, rowsPending: false });
    await expect.poll(() => holders(text), SOON).toEqual([]);
    expect(await codeOf(tasks.get(task))).toBe("unknown_task");
    await successor.kill();
  },
);

test("a caller is told when the erasure has not finished, and it then spares a new session of the same name", async () => {
  const { sessionId } = await sessionHolding("secret-unfinished", "reused");
  const victim = await dying("compaction", "erasure.after-tombstone");
  const erasing = stack.cli(["session", "erase", sessionId]);
  await victim.finished;
  await stack.say("afresh", { session: "reused", media: picture("new-pixels") });
  expect(await erasing).toMatchObject({ code: 1, stderr: expect.stringContaining("goes on by itself") });

  const successor = await stack.serve("compaction");
  await expect.poll(async () => (await erasures.depth()).total, SOON).toBe(0);
  await expect.poll(() => holders("secret-unfinished"), SOON).toEqual([]);
  const { nodes } = await stack.sessions.getTree({ sessionId });
  const name = nodes[0].message.parts.at(-1).kind.value.source.value;
  expect(nodes).toHaveLength(2);
  expect(String(await blobs.get({ tenant: "default", sessionId }, name))).toBe("new-pixels");
  await successor.kill();
});

test.each(["retention.before-push", "retention.after-push", "erasure.after-tombstone", "erasure.after-blobs"])(
  "with kill -9 at %s, another replica finishes what retention began",
  async (point) => {
    const victim = await dying("compaction", point);
    const brief = stack.client(SessionServiceDefinition, "brief-key");
    const say = () => outcomeOf(brief.chat({ agent: "main", text: "hi", media: picture("pixels") }));
    const addresses = [await say(), await say()].map(({ sessionId }) => ({ tenant: "brief", sessionId }));
    expect((await victim.finished).code).toBe(null);

    const successor = await stack.serve("compaction");
    for (const address of addresses) {
      await expect.poll(async () => log.hasBefore(address, (await log.head(address)).sequence), SOON).toBe(false);
      expect([await log.latest(address), (await blobs.inventory(address)).count]).toEqual([undefined, 0]);
    }
    expect((await brief.list({})).sessions).toEqual([]);
    await expect.poll(async () => (await erasures.depth()).total, SOON).toBe(0);
    await successor.kill();
  },
);

test("with kill -9 between two tables, another projector gets the rest out of Postgres's files", async () => {
  const { sessionId } = await sessionHolding("secret-rows");
  await projector.kill();
  const [victim] = await Promise.all([dying("projector", "projector.mid-purge"), stack.serve("compaction")]);
  const erasing = stack.sessions.erase({ sessionId });
  expect((await victim.finished).code).toBe(null);
  await stack.serve("projector");
  await erasing;
  await expect.poll(() => holders("secret-rows"), SOON).toEqual([]);
});
