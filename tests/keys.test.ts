import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { createKey } from "@turnpike/tenancy";
import { afterAll, expect, test } from "vitest";
import { codeOf } from "./src/code-of.ts";
import { KEYS, outcomeOf, Stack } from "./src/stack.ts";

const stack = await Stack.start();
afterAll(() => stack.stop());
const first = stack.url;
const second = (await stack.serve("ingress")).url;

const keys = (secret = KEYS.admin.secret) => stack.client(KeyServiceDefinition, secret, first);
const sessions = (secret, url = second) => stack.client(SessionServiceDefinition, secret, url);
const say = (secret, url) => outcomeOf(sessions(secret, url).chat({ agent: "main", text: "hi" }));

test("a new key works at once on another replica, until it is revoked, and its name is used again only on purpose", async () => {
  const { secret, startsTenant } = await keys().create({ name: "billing", tenant: "acme" });
  expect((await say(secret)).text).toBe("echo: hi");
  expect(await codeOf(keys().create({ name: "billing", tenant: "acme" }))).toBe("key_exists");

  await keys().revoke({ name: "billing", tenant: "acme" });
  expect(await codeOf(say(secret, first))).toBe("invalid_api_key");
  await expect.poll(() => codeOf(sessions(secret).list({}))).toBe("invalid_api_key");

  expect(await codeOf(keys().create({ name: "billing", tenant: "acme" }))).toBe("key_name_used");
  const rotated = await keys().create({ name: "billing", tenant: "acme", reuseName: true });
  expect([startsTenant, rotated.startsTenant]).toEqual([true, false]);
  expect([await codeOf(say(rotated.secret)), await codeOf(say(secret))]).toEqual(["ok", "invalid_api_key"]);
});

test("a revoked key's open watch is told nothing more", async () => {
  const { secret } = await keys().create({ name: "watcher", role: "viewer" });
  const { sessionId } = await stack.say("before", { session: "watched" });
  const updates = sessions(secret, first).watch({ sessionId })[Symbol.asyncIterator]();
  await updates.next();
  await keys().revoke({ name: "watcher" });
  await stack.say("after", { session: "watched" });

  let told = "";
  const rest = async () => {
    for await (const update of { [Symbol.asyncIterator]: () => updates }) told += JSON.stringify(update);
  };
  expect(await codeOf(rest())).toBe("invalid_api_key");
  expect(told).not.toContain('"after"');
});

test("an open stream ends when the config demotes its key, or drops it", async () => {
  const configure = (spare) => stack.configure({ keys: { ...KEYS, ...(spare && { spare }) } });
  const endAfter = async (change) => {
    const events = stack.client(EventServiceDefinition, "spare", first).follow({ cursor: "now" });
    await events.next();
    await change();
    return codeOf(Array.fromAsync(events));
  };
  await configure({ secret: "spare", role: "viewer" });
  await expect.poll(() => codeOf(sessions("spare", first).list({}))).toBe("ok");
  expect(await endAfter(() => configure({ secret: "spare", role: "user" }))).toBe("access_changed");
  expect(await endAfter(configure)).toBe("invalid_api_key");
});

test("an expired key is refused, and frees its name for a key that reaches all sessions anyway", async () => {
  const key = { name: "old", tenant: "default", role: "user", createdMs: 1, createdBy: "", expiresMs: 2 };
  expect(await codeOf(say(await createKey((await stack.bus()).control, key)))).toBe("invalid_api_key");
  expect(await codeOf(keys().create({ name: "old" }))).toBe("key_name_used");
  expect(await codeOf(keys().create({ name: "old", role: "viewer" }))).toBe("ok");
});

test("only an admin manages keys, and only the operator another tenant's", async () => {
  const { secret: viewer } = await keys(KEYS.other.secret).create({ name: "reader", role: "Viewer" });
  const other = keys(KEYS.other.secret);
  const codes = await Promise.all(
    [
      say(viewer),
      keys(viewer).create({ name: "mine", role: "admin" }),
      keys(viewer).list({}),
      keys(viewer).listAudit({}),
      other.create({ name: "spy", tenant: "default" }),
      other.revoke({ name: "old", tenant: "default" }),
      other.listAudit({ tenant: "default" }),
      other.revoke({ name: "old" }),
      other.revoke({ name: "other" }),
      other.create({ name: "a.b" }),
      other.create({ name: "b", role: "root" }),
      other.create({ name: "b", expiresMs: 5 }),
      keys().create({ name: "b", tenant: "*" }),
    ].map(codeOf),
  );
  expect(codes).toEqual([
    ...Array(4).fill("role_too_low"),
    ...Array(3).fill("not_operator"),
    "unknown_key",
    "key_in_config",
    ...Array(4).fill("invalid_request"),
  ]);
  expect((await other.list({})).keys.map(({ name }) => name)).toEqual(["other", "reader"]);
  expect(new Set((await other.listAudit({})).entries.map(({ tenant }) => tenant))).toEqual(new Set(["other"]));
});

test("the CLI prints a secret once, NATS holds only its hash, and each action is on the record", async () => {
  const secret = (await stack.cli(["key", "create", "ci", "--days", "30"])).stdout.trim();
  expect(await codeOf(say(secret))).toBe("ok");
  expect((await stack.cli(["key", "list"])).stdout).toMatch(/^default +ci +user +\S+ by default\/admin +2\d+-/m);
  expect((await stack.cli(["key", "revoke", "ci"])).code).toBe(0);
  await codeOf(stack.client(PlanServiceDefinition).publish({ name: "missing" }));

  const entries = JSON.parse((await stack.cli(["audit", "--limit", "4", "--json"])).stdout);
  expect(entries.map(({ actor, action, target, failure }) => [actor, action, target, failure])).toEqual([
    ["default/admin", "plan publish", "missing", "unknown_plan"],
    ["default/admin", "plan publish", "missing", ""],
    ["default/admin", "key revoke", "ci", ""],
    ["default/admin", "key create", "ci", ""],
  ]);
  const { streams } = (await stack.bus()).nats.manager;
  for (let seq = (await streams.info("CONTROL")).state.last_seq; seq > 0; seq--) {
    expect((await streams.getMessage("CONTROL", { seq })).string()).not.toContain(secret.slice(4));
  }
});
