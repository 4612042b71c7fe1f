import { Status } from "@turnpike/contracts/event";
import { afterAll, expect, test } from "vitest";
import { outcomeOf, Stack } from "./src/stack.ts";

const stack = await Stack.start();
afterAll(() => stack.stop());

test("a full store refuses new messages, can be read and backed up, and answers what it accepted once it has room", async () => {
  const { streams } = (await stack.bus()).nats.manager;
  const limit = (bytes) =>
    Promise.all(["INBOX", "LOG", "CONTROL"].map((name) => streams.update(name, { max_bytes: bytes(name) })));
  const before = await stack.say("before");
  const answering = Promise.withResolvers();
  stack.fake.script = () => answering.promise;
  const running = await stack.sessions.send({ agent: "main", text: "running" });
  await expect.poll(() => stack.fake.requests.length).toBe(2);
  await stack.cli(["key", "create", "filler"]);

  const used = Object.fromEntries(
    (await Array.fromAsync(streams.list())).map(({ config, state }) => [config.name, state.bytes]),
  );
  await limit((name) => used[name] + (name === "INBOX" ? 2000 : 0));
  answering.resolve("late");
  const accepted = [running];
  const fill = async () => {
    for (;;) accepted.push(await stack.sessions.send({ agent: "main", text: "queued" }));
  };
  await expect(fill()).rejects.toMatchObject({ kind: "unavailable", code: "storage_full" });
  expect(accepted.length).toBeGreaterThan(2);
  expect((await stack.sessions.getTree(before)).nodes).toHaveLength(2);
  expect(JSON.parse((await stack.cli(["backup", "--json"])).stdout).sessions).toBe(accepted.length + 1);

  await limit(() => -1);
  for (const one of accepted) {
    expect(await outcomeOf(stack.sessions.watch(one))).toMatchObject({ status: Status.COMPLETED, text: "late" });
    expect(await stack.events(one.sessionId, "messageEnded")).toHaveLength(1);
  }
  expect((await stack.sessions.list({})).sessions).toHaveLength(accepted.length + 1);
});
