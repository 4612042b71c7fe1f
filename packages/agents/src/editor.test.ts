import { parseConfig } from "@turnpike/config";
import { AgentEvent } from "@turnpike/contracts/agent";
import { ControlSnapshot } from "@turnpike/contracts/control";
import { connectBus } from "@turnpike/event-store";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { Agents } from "./agents.ts";
import { AgentEditor } from "./editor.ts";

const nats = await startTestNats();
const bus = await connectBus({ url: nats.url, streamReplicas: 1, leaseMs: 2000 });
afterAll(async () => {
  await bus.close();
  await nats.stop();
});

const TOPIC = { name: "agents", codec: AgentEvent };
const config = parseConfig({
  plans: { shared: { mode: "fixed", candidates: ["openai/m"] } },
  workers: { coder: { acp: { command: "coder", plan: "shared" } } },
});
const plans = { history: (name) => ({ active: name === "shared" || undefined }), isOperators: () => true };

async function newReplica() {
  const agents = new Agents(() => config, bus.control, expect.unreachable);
  await agents.open();
  onTestFinished(() => agents.close());
  const author = { tenant: "acme", key: "ada", seesConfig: false, requirePlan() {} };
  const editor = new AgentEditor(agents, config, { plans, unknownTools: () => [] }, author);
  const save = (name, prompt, revision = "") =>
    editor.saveDraft({ name, revision, settings: { plan: "shared", prompt } });
  return { agents, editor, save };
}

test("only the newest drafts are kept, and a turn that began on one of those still finds it", async () => {
  const { agents, editor, save } = await newReplica();
  await save("busy", "Published.");
  await editor.publish({ name: "busy" });
  const refs = [];
  for (let revision = ""; refs.length < 53; refs.push(agents.draftNow("acme", "busy").ref)) {
    ({ revision } = await save("busy", `Draft ${refs.length}.`, revision));
  }
  expect(await bus.control.newest(TOPIC, 100, "acme:busy")).toHaveLength(51);
  const later = await newReplica();
  const promptOf = async (which) => (await later.agents.resolve("acme", "busy", which)).settings.prompt;
  expect(await Promise.all([1, refs[3], "draft"].map(promptOf))).toEqual(["Published.", "Draft 3.", "Draft 52."]);
  await expect(promptOf(refs[2])).rejects.toMatchObject({ code: "unknown_version" });
});

test("a replica that starts reads only the newest versions whole, and the others when they are asked for", async () => {
  const { agents } = await newReplica();
  for (let number = 1; number <= 256; number++) {
    const value = { number, source: "api", settings: { plan: "shared", prompt: `Version ${number}.` } };
    const kind = { $case: "published", value };
    await bus.control.append(TOPIC, "acme:old", AgentEvent.create({ format: 2, agent: "acme:old", kind }));
  }
  await agents.catchUp();
  const snapshot = await vi.waitUntil(() => bus.snapshots.load({ tenant: "_control", sessionId: "agents" }), 30_000);
  const versions = ControlSnapshot.decode(snapshot)
    .messages.map(({ data }) => AgentEvent.decode(data))
    .filter(({ agent }) => agent === "acme:old");
  expect(versions.length).toBeGreaterThan(100);
  expect(versions.filter(({ kind }) => kind.value.settings)).toHaveLength(2);
  const later = await newReplica();
  expect((await later.agents.resolve("acme", "old", 1)).settings.prompt).toBe("Version 1.");
});

test("a tenant whose versions fill their share of memory can publish no more", async () => {
  const { agents, editor, save } = await newReplica();
  const before = agents.store.heldBytes("acme");
  await save("large", "x".repeat(100_000));
  await editor.publish({ name: "large" });
  expect(agents.store.heldBytes("acme") - before).toBeGreaterThan(100_000);
  vi.spyOn(agents.store, "heldBytes").mockReturnValue(64 * 1024 ** 2);
  await save("large", "More.");
  await expect(editor.publish({ name: "large" })).rejects.toMatchObject({ code: "too_many_versions" });
});

test("an external worker's name is taken, a malformed one is unknown, and a second retirement stores nothing", async () => {
  const { editor, save } = await newReplica();
  await expect(save("coder", "")).rejects.toMatchObject({ code: "name_taken" });
  await expect(editor.get("my agent")).rejects.toMatchObject({ code: "unknown_agent" });
  await save("gone", "");
  await editor.publish({ name: "gone" });
  const { revision } = await editor.retire({ name: "gone" });
  expect(await editor.retire({ name: "gone" })).toMatchObject({ revision });
});

test("a rollback of a retired agent brings back the version that was active", async () => {
  const { editor, save } = await newReplica();
  for (const [prompt, number] of [
    ["One.", 1],
    ["Two.", 3],
  ]) {
    await save("back", prompt);
    await editor.publish({ name: "back" });
    await editor.retire({ name: "back" });
    expect((await editor.rollback({ name: "back" })).version).toMatchObject({ restores: number, settings: { prompt } });
  }
});
