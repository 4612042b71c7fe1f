import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { KEYS, Stack } from "./src/stack.ts";

const MAIN = join(import.meta.dirname, "../packages/cli/src/main.ts");
const lacksScript = spawnSync("script", ["--version"]).status !== 0;

test.skipIf(lacksScript)(
  "/approve counts when typed at a terminal, and not from a pipe (needs util-linux)",
  async () => {
    const stack = await Stack.start({
      config: { agents: { main: { model: "fake/large", tools: { allow: ["clock"], ask: ["clock"] } } } },
      fake: { script: ({ last }) => (last.role === "tool" ? `got ${last.text}` : { toolCalls: [{ name: "clock" }] }) },
    });
    onTestFinished(() => stack.stop());
    const env = {
      PATH: process.env.PATH,
      TURNPIKE_URL: stack.url,
      TURNPIKE_KEY: KEYS.admin.secret,
      NODE: process.execPath,
      MAIN,
    };
    const terminal = spawn("script", ["-qc", '"$NODE" "$MAIN" chat --session typed', "/dev/null"], { env });
    onTestFinished(() => void terminal.kill());
    let shown = "";
    terminal.stdout.on("data", (text) => (shown += text));
    async function type(line, until) {
      shown = "";
      if (line) terminal.stdin.write(`${line}\r`);
      while (!until.test(shown)) await once(terminal.stdout, "data");
    }

    await type("", /> /);
    await type("time", /waits/);
    const piped = await stack.cli(["chat", "--session", "typed"], { input: "/approve 1\n" });
    expect(piped.stderr).toContain("You may not answer approval 1");
    await type("/approve 1", /got .*\d{4}-/);
    await type("time", /waits/);
    await type("/deny 2 Not now.", /got Refused: a person denied this call. Not now./);
    terminal.stdin.write("\x04");
    expect(await once(terminal, "exit")).toEqual([0, null]);
  },
);
