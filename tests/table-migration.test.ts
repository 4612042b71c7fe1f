import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { LAYOUT, LIVE, openDatabase } from "@turnpike/projections/store";
import { afterAll, expect, test } from "vitest";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const stack = await Stack.start({ idle: true });
const sql = openDatabase(stack.databaseUrl);
afterAll(async () => {
  await sql.end();
  await stack.stop();
});

const startProjectors = () => Promise.all([1, 2, 3].map(() => stack.serve("projector")));
const [projectors, ...ingresses] = await Promise.all([
  startProjectors(),
  stack.serve("ingress"),
  stack.serve("ingress"),
  stack.serve("router"),
  stack.serve("turn-runner"),
]);
const clients = ingresses.slice(0, 2).map(({ url }) => stack.client(SessionServiceDefinition, KEYS.admin.secret, url));
const said = [];

async function say() {
  const { sessionId, text } = await outcomeOf(clients[said.length % 2].chat({ agent: "main", text: "hi" }));
  expect(text).toBe("echo: hi");
  said.push(sessionId);
}

/** Whether both ingresses serve reads. Whatever they serve must be whole. */
async function isServing() {
  const lists = await Promise.allSettled(clients.map((client) => client.list({ limit: 1000 })));
  for (const { value, reason } of lists) {
    if (reason) expect(reason).toMatchObject({ kind: "unavailable" });
    else expect(value.sessions.map(({ id }) => id).sort()).toEqual(said.toSorted());
  }
  return lists.every(({ status }) => status === "fulfilled");
}

/** Ends the projectors, and counts how often they began the tables anew. */
async function builds(replicas) {
  const outputs = await Promise.all(replicas.map((replica) => replica.kill()));
  return outputs.flatMap(({ stdout, stderr }) => (stdout + stderr).match(/Building the projections/g) ?? []).length;
}

test("replicas that start together on an empty database build the tables once", async () => {
  do await say();
  while (!(await isServing()));
  expect(await builds(projectors)).toBe(1);
});

test("an older release's tables are never read, and are replaced once while turns go on", async () => {
  await sql.unsafe(`
    update ${LIVE}.cursor set layout = 'older';
    update ${LIVE}.sessions set body = '';
    alter table ${LIVE}.cursor drop column leftovers;
    alter table ${LIVE}.nodes rename column body to content;
    create table ${LIVE}.retired ()`);
  await say();
  expect(await isServing()).toBe(false);

  const starting = startProjectors();
  do await say();
  while (!(await isServing()));

  const live = async () =>
    (await sql`select layout, to_regclass(${`${LIVE}.retired`})::text as retired from ${sql(LIVE)}.cursor`)[0];
  await expect.poll(live, { timeout: 50_000 }).toEqual({ layout: LAYOUT, retired: null });
  for (const sessionId of said) expect((await clients[0].getTree({ sessionId })).nodes).toHaveLength(2);
  expect(await builds(await starting)).toBe(1);
});
