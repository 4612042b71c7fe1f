// biome-ignore-all lint/suspicious/noTemplateCurlyInString: this is how the config file names a variable.
import { randomUUID } from "node:crypto";
import { parseConfig } from "@turnpike/config";
import { connectBus } from "@turnpike/event-store";
import { startTestNats } from "@turnpike/testkit";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { Agents } from "./agents.ts";
import { FileVersions } from "./file-versions.ts";
import { storedFiles } from "./files.ts";

const nats = await startTestNats();
const bus = await connectBus({ url: nats.url, streamReplicas: 1, leaseMs: 2000 });
afterAll(async () => {
  await bus.close();
  await nats.stop();
});

/** A turn-runner that has just started. `see` gives it a config and a persona file, and returns the version's number. */
async function newReplica(id, env = {}) {
  let config = parseConfig({});
  const agents = new Agents(() => config, bus.control, expect.unreachable);
  await agents.open();
  const versions = new FileVersions(agents.store, () => config, bus.rpc);
  onTestFinished(() => Promise.all([agents.close(), versions.close()]));
  const see = (settings, { persona = "Be kind." } = {}) => {
    config = parseConfig({ agents: { [id]: { model: "openai/m", ...settings } } }, env);
    const files = storedFiles([{ name: "persona.md", description: "", text: persona }], []);
    return versions.numberOf(id, config.agents[id], files);
  };
  return { agents, see, versions };
}

test("a change is one version, however many replicas see it at once", async () => {
  const id = randomUUID();
  const replicas = await Promise.all([1, 2, 3, 4].map(() => newReplica(id)));
  for (const [at, prompt] of ["A", "B", "A"].entries()) {
    await Promise.all(replicas.map(({ see }) => see({ prompt })));
    await Promise.all(replicas.map(({ agents }) => agents.catchUp()));
    await Promise.all(replicas.map(({ versions }) => versions.review()));
    expect(await Promise.all(replicas.map(({ see }) => see({ prompt })))).toEqual(replicas.map(() => at + 1));
  }
  expect(replicas[0].agents.store.history(id).versions.map(({ restores }) => restores)).toEqual([0, 0, 1]);
});

test("replicas on two configs add no further version, until the rollout is undone", async () => {
  const id = randomUUID();
  const [old, next] = [await newReplica(id), await newReplica(id)];
  for (let round = 0; round < 3; round++) {
    expect([await old.see({ prompt: "A" }), await next.see({ prompt: "B" })]).toEqual([1, 2]);
    expect(await (await newReplica(id)).see({ prompt: "A" })).toBe(1);
    expect(await old.versions.review()).toEqual([]);
  }
  await next.versions.close();
  expect(await old.versions.review()).toEqual([id]);
  expect(await old.see({ prompt: "A" })).toBe(3);
});

test("a restart on an older config makes that the active version", async () => {
  const id = randomUUID();
  for (const [at, prompt] of ["A", "B", "A"].entries()) {
    const { see, versions } = await newReplica(id);
    expect(await see({ prompt })).toBe(at + 1);
    await versions.close();
  }
});

test("two tool-executors that answer in turn add no version, but a persona file that stays undone does", async () => {
  const { see, versions } = await newReplica(randomUUID());
  for (let round = 0; round < 6; round++) {
    expect(await see({}, { persona: ["Old.", "New."][round % 2] })).toBe(1 + (round % 2));
    await versions.review();
  }
  await see({}, { persona: "Old." });
  for (let round = 0; round < 3; round++) await versions.review();
  expect(await see({}, { persona: "Old." })).toBe(3);
});

test("a version holds no secret, and a replica that has the variables can run it much later", async () => {
  const id = randomUUID();
  const env = { TOKEN: "s3cret-token", PIN: "4711" };
  const { agents, see } = await newReplica(id, env);
  const url = "https://me:pw-in-url@checks.invalid/run?key=in-query";
  const prompt = "Use ${TOKEN} and ${PIN}, not $${PIN} or literal-key.";
  await see(
    { prompt, check: { url, apiKey: "literal-key", headers: { "x-a": "in-header" } } },
    { persona: "It is s3cret-token." },
  );
  await see({ check: { command: ["check", "${PIN}"], env: { A: "in-env" } } });
  for (const later of ["C", "D"]) await see({ prompt: later });

  const stored = JSON.stringify([await agents.store.version(id, 1), await agents.store.version(id, 2)]);
  expect(stored).not.toMatch(/s3cret|4711|literal-key|pw-in-url|in-query|in-header|in-env/);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const other = await newReplica(id);
  expect(await other.agents.resolve("acme", id, { version: 1, draft: "", own: false })).toMatchObject({
    settings: {
      plan: "openai/m",
      prompt: "Use s3cret-token and 4711, not ${PIN} or [secret].",
      check: { url: "https://checks.invalid/run" },
    },
    instructions: "It is [secret].",
  });
});

test("files past the limit keep their digests, so that an edit of one is still a version", async () => {
  const { see } = await newReplica(randomUUID());
  const [one, other] = ["a", "b"].map((letter) => letter.repeat(500_000));
  expect([await see({}, { persona: one }), await see({}, { persona: other })]).toEqual([1, 2]);
});
