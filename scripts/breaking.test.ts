import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { root } from "./pnpm.ts";

test("a field of the newest release may not go, and one may be added", () => {
  const cwd = mkdtempSync(join(tmpdir(), "turnpike-breaking-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const env = { PATH: `${join(root, "node_modules/.bin")}:${process.env.PATH}`, HOME: cwd };
  const run = (command, ...args) => spawnSync(command, args, { cwd, env, encoding: "utf8" });
  const declare = (fields) => writeFileSync(join(cwd, "proto/a.proto"), `syntax = "proto3"; message A { ${fields} }`);
  const check = (fields) => {
    declare(fields);
    return run(join(root, "scripts/breaking"));
  };
  for (const folder of ["proto", "tests/releases"]) mkdirSync(join(cwd, folder), { recursive: true });
  cpSync(join(root, "buf.yaml"), join(cwd, "buf.yaml"));
  for (const [version, fields] of Object.entries({ "0.9.0": "", "0.10.0": "string one = 1;" })) {
    declare(fields);
    run("buf", "build", "-o", `tests/releases/${version}.binpb`);
  }

  expect(check("")).toMatchObject({ status: 100, stdout: expect.stringContaining('"one" on message "A" was deleted') });
  expect(check("string one = 1; bool two = 2;")).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("0.10.0"),
  });
});
