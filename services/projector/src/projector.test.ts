import { parseConfig } from "@turnpike/config";
import { Commit } from "@turnpike/contracts/event";
import { ListSessionsRequest } from "@turnpike/contracts/session_view";
import { openProjections } from "@turnpike/projections";
import { openContext } from "@turnpike/service";
import { startTestNats, startTestPostgres } from "@turnpike/testkit";
import { expect, onTestFinished, test } from "vitest";
import { startProjector } from "./index.ts";

test("a read sees the commit before it, and says so when Postgres is down", async () => {
  const [nats, postgres] = await Promise.all([startTestNats(), startTestPostgres()]);
  const config = parseConfig({});
  const context = await openContext({
    config: () => config,
    natsUrl: nats.url,
    databaseUrl: postgres.url,
    logLevel: "info",
  });
  const projector = await startProjector(context);
  const projections = openProjections(context);
  onTestFinished(async () => {
    await Promise.all([projector.stop(), projections.close()]);
    await context.bus.close();
    await Promise.all([nats.stop(), postgres.stop()]);
  });
  const address = { tenant: "default", sessionId: "s" };
  const add = (id, parentId) => {
    const events = [{ kind: { $case: "nodeAdded", value: { id, parentId } } }];
    return context.bus.log.appendUnconditionally(Commit.create({ ...address, events }), crypto.randomUUID());
  };
  const path = async (id) => (await projections.path(address, id)).map((node) => node.id);
  await add("a\0", "");
  await add("b", "a\0");
  expect(await path("b")).toStrictEqual(["a\0", "b"]);
  await postgres.halt();
  await add("c", "b");
  await expect(path("c")).rejects.toMatchObject({ code: "postgres_unavailable" });
  await postgres.resume();
  expect(await path("c")).toStrictEqual(["a\0", "b", "c"]);
  expect((await projections.list("default", ListSessionsRequest.create())).sessions).toMatchObject([{ nodes: 3 }]);
});
