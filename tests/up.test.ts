import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sharedData } from "@turnpike/testkit";
import { startFakeProvider } from "@turnpike/testkit/fake-provider";
import { expect, onTestFinished, test } from "vitest";
import { turnpike } from "./src/process.ts";

/** A folder of its own, where `up` starts its own NATS and Postgres. */
async function machine() {
  const dir = await mkdtemp(join(tmpdir(), "turnpike-up-"));
  onTestFinished(() => rm(dir, { recursive: true, force: true, maxRetries: 20 }));
  const start = (args, env = {}) => turnpike(args, { XDG_STATE_HOME: dir, ...env }, { cwd: dir });
  const run = (...args) => start(args).finished;
  async function up(env) {
    const running = start(["up", "--json", "--http-port", "0", "--grpc-port", "0"], env);
    onTestFinished(async () => {
      running.signal("SIGTERM");
      await running.finished;
    });
    return { ...running, ...JSON.parse((await running.printed(/^\{[\s\S]*?^\}/m))[0]) };
  }
  return { dir, run, up };
}

test("up starts its own servers, resumes a turn after kill -9, and stops at Ctrl-C", async () => {
  const fake = await startFakeProvider({ script: () => ({ text: "", hold: new Promise(() => {}) }) });
  onTestFinished(() => fake.close());
  const { dir, run, up } = await machine();
  const config = { providers: { fake: fake.entry() }, agents: { main: { model: "fake/large" } } };
  await writeFile(join(dir, "turnpike.json5"), JSON.stringify(config));

  const first = await up();
  expect((await run("up")).stderr).toMatch(/already running on the data folder/);
  const cutOff = run("chat", "--session", "s", "remember me");
  await fake.request(0);
  await first.kill();
  expect(await cutOff).toMatchObject({ code: 1, stdout: "" });

  fake.script = ({ messages }) => messages.map(({ text }) => text).join(" / ");
  const second = await up();
  expect(second.key).toBe(first.key);
  expect((await run("chat", "--session", "s", "again")).stdout).toBe("remember me / remember me / again\n");

  second.signal("SIGINT");
  expect((await second.finished).code).toBe(0);
  expect((await run("chat", "hi")).stderr).toMatch(/not running here/);
});

test("turns go on when up's own Postgres dies, and it is started again", async () => {
  const { dir, run, up } = await machine();
  const running = await up();
  process.kill(
    Number.parseInt(await readFile(join(dir, ".turnpike/postgres/data/postmaster.pid"), "utf8"), 10),
    "SIGKILL",
  );
  expect((await run("chat", "--session", "meanwhile", "hi")).code).toBe(0);
  await expect.poll(async () => (await run("session", "list")).stdout, { timeout: 30_000 }).toContain("meanwhile");
  running.signal("SIGINT");
  expect(await running.finished).toMatchObject({ code: 0, stderr: expect.stringContaining("Postgres starts again") });
});

test.each([
  ["{ agnets: {} }", /unknown key "agnets"; did you mean "agents"/],
  ["{ keys: { a: { secret: '${NOT_SET}' } } }", /keys\.a\.secret: the environment variable NOT_SET is not set/],
  ["{ agents: ", /Cannot read turnpike\.json5: .*end of input/],
])("up and config check refuse %s, naming the cause", async (text, cause) => {
  const { dir, run } = await machine();
  await writeFile(join(dir, "turnpike.json5"), text);
  for (const args of [["up"], ["config", "check", "turnpike.json5"]]) {
    expect(await run(...args)).toMatchObject({ code: 1, stdout: "", stderr: expect.stringMatching(cause) });
  }
});

test("config check finds turnpike.json5, and warns of a provider that has no key", async () => {
  const { dir, run } = await machine();
  const plans = { auto: { mode: "difficulty", regular: ["scripted/small", "ollama/a"], primary: ["claude/b"] } };
  await writeFile(join(dir, "turnpike.json5"), JSON.stringify({ plans, agents: { a: { model: "groq/c" } } }));
  const { stdout, stderr } = await run("config", "check");
  expect(stdout).toBe("turnpike.json5 is valid.\n");
  expect(stderr.trim().split("\n")).toEqual([
    expect.stringMatching(/"claude" cannot be called.*set ANTHROPIC_API_KEY/),
    expect.stringMatching(/"groq" cannot be called.*set GROQ_API_KEY/),
  ]);
});

test("config check reports a plan's trained model that is missing", async () => {
  const { dir, run } = await machine();
  const auto = { mode: "difficulty", regular: ["scripted/small"], primary: ["scripted/large"], decider: "ours" };
  const deciders = { ours: { protocol: "local", file: "absent.json" } };
  await writeFile(join(dir, "turnpike.json5"), JSON.stringify({ plans: { auto }, deciders }));
  expect(await run("config", "check")).toMatchObject({ code: 1, stderr: expect.stringMatching(/ours\.file.*absent/) });
});

test("config check reports a binding that can never match", async () => {
  const { dir, run } = await machine();
  const binding = { agentId: "a", match: { channel: "slack" } };
  await writeFile(
    join(dir, "c.json5"),
    JSON.stringify({ agents: { a: { model: "scripted/small" } }, bindings: [binding, binding] }),
  );
  expect((await run("config", "check", "c.json5")).stderr).toMatch(/bindings\[1\].*never match/);
});

test("config import prints a config, and says what it left behind", async ({ skip }) => {
  const { run } = await machine();
  const { stdout, stderr } = await run(
    "config",
    "import",
    sharedData("openclaw/configs/01-two-agents-telegram.v2026.9.json") ?? skip(),
  );
  expect(stdout).toMatch(/^\{\n.*agents: \{.*bindings: \[/s);
  expect(stderr).toMatch(/^Not carried:\n/);
});
