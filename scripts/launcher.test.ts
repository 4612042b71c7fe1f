import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";

let outside: string;
let checkout: string;

function write(path, text = "") {
  mkdirSync(dirname(join(checkout, path)), { recursive: true });
  writeFileSync(join(checkout, path), text, { mode: 0o755 });
}

/** The real launcher in a checkout that is set up, with a CLI that echoes and a set-up that only says it ran. */
beforeEach(() => {
  outside = realpathSync(mkdtempSync(join(tmpdir(), "turnpike-launcher-")));
  checkout = join(outside, `it's a "checkout"`);
  cpSync(join(import.meta.dirname, "../bin"), join(checkout, "bin"), { recursive: true });
  write("scripts/with-node", '#!/bin/sh\ncat\necho "set up${2-}"\n');
  write(
    "packages/cli/src/main.ts",
    `const input = require("node:fs").readFileSync(0, "utf8");
     console.log(JSON.stringify({ args: process.argv.slice(2), input, pid: process.pid, cwd: process.cwd() }));
     process.exitCode = 7;`,
  );
  for (const file of ["pnpm-lock.yaml", "proto/turnpike/v1/a.proto", "packages/contracts/gen/descriptor.binpb"])
    write(file);
  for (const stamp of ["ready", "built"]) write(`node_modules/.turnpike/${stamp}`);
  symlinkSync(process.execPath, join(checkout, "node_modules/.turnpike/node"));
  symlinkSync(`it's a "checkout"/bin/turnpike`, join(outside, "relative"));
  symlinkSync(join(outside, "relative"), join(outside, "turnpike"));
});
afterEach(() => rmSync(outside, { recursive: true }));

const turnpike = (...args) => spawnSync("./turnpike", args, { cwd: outside, input: "hello", encoding: "utf8" });

test("through links and from elsewhere, it becomes the CLI and adds nothing", () => {
  const { stdout, stderr, status, pid } = turnpike("up", "two words", "", "*");
  expect(JSON.parse(stdout)).toEqual({ args: ["up", "two words", "", "*"], input: "hello", pid, cwd: outside });
  expect({ stderr, status }).toEqual({ stderr: "", status: 7 });
});

test.each([
  ["pnpm-lock.yaml", "chat", "set up\n"],
  ["proto/turnpike/v1/a.proto", "chat", "set up\n"],
  ["proto/turnpike/v1", "chat", "set up\n"],
  ["packages/cli/src/main.ts", "chat", ""],
  ["packages/cli/src/main.ts", "up", "set up--build\n"],
])("after a change to %s, %s sets up only what it needs, off standard input and output", (path, command, expected) => {
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(checkout, path), later, later);
  const { stdout, stderr } = turnpike(command);
  expect(stderr).toBe(expected);
  expect(JSON.parse(stdout).input).toBe("hello");
});

test("a failed set-up stops the command", () => {
  rmSync(join(checkout, "packages/contracts/gen"), { recursive: true });
  write("scripts/with-node", "#!/bin/sh\nexit 3\n");
  expect(turnpike("chat")).toMatchObject({ status: 3, stdout: "" });
});
