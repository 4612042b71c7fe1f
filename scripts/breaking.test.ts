import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root } from "./pnpm.ts";

test("a field may go until the first release tag, and after it may only be added", () => {
  const cwd = mkdtempSync(join(tmpdir(), "turnpike-breaking-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { PATH: `${join(root, "node_modules/.bin")}:${process.env.PATH}`, HOME: cwd };
  const run = (command, ...args) => spawnSync(command, args, { cwd, env, encoding: "utf8" });
  const check = (fields) => {
    writeFileSync(join(cwd, "proto/a.proto"), `syntax = "proto3"; message A { ${fields} }`);
    return run(join(root, "scripts/breaking"));
  };
  mkdirSync(join(cwd, "proto"));
  cpSync(join(root, "buf.yaml"), join(cwd, "buf.yaml"));
  run("git", "init");
  check("string one = 1;");
  run("git", "add", ".");
  run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "First");

  run("git", "tag", "v0.1.0-rc.1");
  expect(check("")).toMatchObject({ status: 0, stdout: expect.stringContaining("no release tag") });
  run("git", "tag", "v0.1.0");
  expect(check("")).toMatchObject({ status: 100, stdout: expect.stringContaining('"one" on message "A" was deleted') });
  expect(check("string one = 1; bool two = 2;")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("v0.1.0"),
  });
});
