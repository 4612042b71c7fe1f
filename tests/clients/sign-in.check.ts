import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { startIdentityProvider } from "@turnpike/testkit/identity-provider";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { startBalancer } from "../src/balancer.ts";
import { Stack } from "../src/stack.ts";
import { Visitor } from "../src/visitor.ts";

const { CLIENTS_BIN, PATH } = process.env;
if (!CLIENTS_BIN || Object.keys(networkInterfaces()).join() !== "lo") {
  throw new Error("Run this with `npm run test:clients`, which keeps the clients from reaching anything but loopback.");
}

const balancer = await startBalancer(() => stack.url);
const { url } = balancer;
const idp = await startIdentityProvider(url);
const stack = await Stack.start({
  fake: { models: { large: { contextWindow: 200_000, maxTokens: 8192 } }, script: () => "It works." },
  config: {
    signIn: { ...idp.entry, groups: [{ group: "developers", budget: { tokens: 10_000_000 } }], recheckSeconds: 1 },
    plans: { auto: { mode: "fixed", candidates: ["fake/large"] } },
    gateway: { aliases: { "claude-*": "auto" } },
  },
});
afterAll(async () => {
  balancer.close();
  await Promise.all([stack.stop(), idp.close()]);
});

const [HOME, etc] = [join(stack.dir, "home"), join(stack.dir, "etc")];
const credentials = join(HOME, ".claude/.credentials.json");
await Promise.all([mkdir(HOME), mkdir(join(etc, "claude-code"), { recursive: true })]);
await writeFile(join(etc, "hosts"), "127.0.0.1 localhost\n");
const managed = { forceLoginMethod: "gateway", forceLoginGatewayUrl: url };
await writeFile(join(etc, "claude-code/managed-settings.json"), JSON.stringify(managed));

/** Runs a command with an /etc of its own, since Claude Code reads managed settings from nowhere else. */
function run(...command) {
  const sandbox = [
    "--dev-bind",
    "/",
    "/",
    "--ro-bind",
    etc,
    "/etc",
    "--unshare-pid",
    "--proc",
    "/proc",
    "--die-with-parent",
  ];
  const env = { HOME, TMPDIR: HOME, TERM: "xterm", BROWSER: "true", PATH: `${CLIENTS_BIN}:${PATH}` };
  const child = spawn("bwrap", [...sandbox, ...command], { cwd: HOME, env });
  onTestFinished(() => child.kill());
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  const finished = once(child, "close").then(([code]) => ({ code, output }));
  // The terminal places words by moving the cursor, so the screen's text is compared without spaces.
  return { child, finished, screen: () => stripVTControlCharacters(output).replace(/\s/g, "") };
}

const [ENTER, UP] = ["\r", "\x1b[A"];
const ask = () => run("sh", "-c", "claude -p hello </dev/null").finished;

/** Goes through Claude Code's first screens, and returns the code that it then shows. */
function codeOf({ child, screen }) {
  const pressOn = () => {
    const last = screen()
      .match(/Choosethetextstyle|entertoconnect|❯No,goback|❯Yes,trust|Code:[A-Z]{4}-[A-Z]{4}/g)
      ?.at(-1);
    if (last?.startsWith("Code:")) return last.slice("Code:".length);
    if (last) child.stdin.write(last === "❯No,goback" ? UP : ENTER);
    throw new Error(`Claude Code shows no code: ${screen().slice(-500)}`);
  };
  return vi.waitFor(pressOn, { interval: 1000, timeout: 60_000 });
}

/** Makes Claude Code believe that its token has run out, and returns that token. */
async function expireToken() {
  const saved = JSON.parse(await readFile(credentials, "utf8"));
  saved.enterpriseGateway.expiresAt = Date.now();
  await writeFile(credentials, JSON.stringify(saved));
  return saved.enterpriseGateway.jwt;
}

test("Claude Code signs in, renews in two terminals at once, and is refused once the person is removed", async () => {
  idp.users.set("ada", ["developers"]);
  const ada = new Visitor(url);
  await ada.signIn("ada");
  const terminal = run("script", "-qfec", "stty cols 200 rows 50; claude", "/dev/null");
  expect(await ada.post("/auth/device", { code: await codeOf(terminal), approved: true })).toEqual({});
  await expect.poll(terminal.screen).toContain("ConnectedtoCloudgateway");
  terminal.child.kill();
  const answered = { code: 0, output: "It works.\n" };
  expect(await ask()).toEqual(answered);

  // One dear answer takes Ada to the warning of her budget, which Claude Code learns with the next.
  const { script } = stack.fake;
  stack.fake.script = () => ({ text: "It works.", usage: { input: 1, output: 8_000_000 } });
  await ask();
  stack.fake.script = script;
  const { output } = await run("sh", "-c", "claude -p hello --output-format stream-json --verbose </dev/null").finished;
  expect(output).toMatch(/"rate_limit_event".*"allowed_warning"/);

  const expired = await expireToken();
  expect(await Promise.all([ask(), ask()])).toEqual([answered, answered]);
  expect(await readFile(credentials, "utf8")).not.toContain(expired);

  idp.users.delete("ada");
  await expect.poll(() => ada.post("/api/turnpike.v1.ConsoleService/GetProfile")).toBe("signed_out");
  const served = stack.fake.requests.length;
  expect(await ask()).toEqual({ code: 1, output: expect.stringContaining("Your sign-in has ended") });
  await expireToken();
  expect(await ask()).toEqual({ code: 1, output: expect.stringContaining("run /login") });
  expect(await readFile(credentials, "utf8")).not.toContain("tpr_");
  expect(stack.fake.requests).toHaveLength(served);
}, 120_000);
