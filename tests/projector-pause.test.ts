import { Commit } from "@turnpike/contracts/event";
import { Node } from "@turnpike/contracts/node";
import { afterAll, expect, test } from "vitest";
import { allRows } from "../services/projector/src/database.fixture.ts";
import { Stack } from "./src/stack.ts";

const stack = await Stack.start({ idle: true });
afterAll(() => stack.stop());

test("a projector that pauses inside its transaction is replaced, and writes nothing when it wakes", async () => {
  const { log } = await stack.bus();
  let previous = 0;
  const addNode = async (id) => {
    const events = [{ kind: { $case: "nodeAdded", value: Node.create({ id }) } }];
    previous = await log.append(Commit.create({ tenant: "default", sessionId: "s", previous, events }));
  };
  const leaf = async () => (await stack.sessions.getTree({ sessionId: "s" })).session;
  const [paused] = await Promise.all([
    stack.serve("projector", { TURNPIKE_FAULT: "projector.before-commit:SIGSTOP:1" }),
    stack.serve("ingress"),
  ]);
  await paused.printed(/Building the projections/);
  await addNode("a");
  await expect(leaf()).rejects.toMatchObject({ code: "projections_behind" });

  const successor = await stack.serve("projector");
  await addNode("b");
  await expect.poll(leaf, { timeout: 50_000 }).toMatchObject({ leafId: "b", nodes: 2 });
  const rows = await allRows(stack.databaseUrl);
  paused.signal("SIGCONT");
  await paused.printed(/The projector is waiting/);
  expect(await allRows(stack.databaseUrl)).toStrictEqual(rows);

  await successor.kill();
  await addNode("c");
  await expect.poll(leaf, { timeout: 50_000 }).toMatchObject({ leafId: "c", nodes: 3 });
});
