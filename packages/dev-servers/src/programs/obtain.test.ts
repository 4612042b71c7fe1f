import { hash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { run } from "../run.ts";
import { makersRelease, natsBinary } from "./nats.ts";
import { obtain } from "./obtain.ts";
import { versionOf } from "./search.ts";

let dir: string;
beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), "turnpike-obtain-"));
  vi.spyOn(console, "error").mockReturnValue();
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(dir, { recursive: true });
});

function fakeNats(folder, version) {
  mkdirSync(join(dir, folder), { recursive: true });
  const file = join(dir, folder, "nats-server");
  writeFileSync(file, `#!/bin/sh\necho "nats-server: v${version}"\n`, { mode: 0o755 });
  return file;
}

const broken = {
  name: "a broken mirror",
  async unpack(target) {
    writeFileSync(join(target, "half"), "");
    throw new Error("connection reset");
  },
};

test("many callers at once obtain a program once, from the first source that works", async () => {
  const unpack = vi.fn(async (target) => writeFileSync(join(target, "whole"), ""));
  const target = join(dir, "tool");
  await Promise.all([1, 2, 3, 4].map(() => obtain(target, [broken, { name: "a mirror", unpack }], "")));
  expect(unpack).toHaveBeenCalledOnce();
  expect(readdirSync(target)).toEqual(["whole"]);
});

test("when no source works, the error has each cause and nothing is kept", async () => {
  await expect(obtain(join(dir, "tool"), [broken], "Install it.")).rejects.toThrow(
    "Could not find or get tool. Install it.\n  a broken mirror: connection reset",
  );
  expect(readdirSync(dir)).toEqual(["tool.lock"]);
});

test("the newest nats-server at hand is chosen, by number", async () => {
  fakeNats("a", "9.9.0");
  fakeNats("b", "9.10.0");
  vi.stubEnv("TURNPIKE_NATS_SERVER", "");
  vi.stubEnv("PATH", `${dir}/a:${dir}/b`);
  expect(await versionOf(await natsBinary())).toBe("9.10.0");
});

test("TURNPIKE_NATS_SERVER picks the program, but never one older than 2.10.27", async () => {
  vi.stubEnv("TURNPIKE_NATS_SERVER", fakeNats("floor", "2.10.27"));
  expect(await natsBinary()).toBe(join(dir, "floor/nats-server"));
  vi.stubEnv("TURNPIKE_NATS_SERVER", fakeNats("old", "2.9.30"));
  await expect(natsBinary()).rejects.toThrow("is version 2.9.30; Turnpike needs 2.10.27 or later");
  vi.stubEnv("TURNPIKE_NATS_SERVER", join(dir, "missing"));
  await expect(natsBinary()).rejects.toThrow("ENOENT");
});

test("a release archive is used only if it matches its checksum", async () => {
  const name = `nats-server-v2.15.1-${process.platform}-${process.arch.replace("x64", "amd64")}`;
  fakeNats(name, "2.15.1");
  await run("tar", ["-czf", `${name}.tar.gz`, name], { cwd: dir });
  const server = createServer((request, response) => response.end(readFileSync(join(dir, request.url))));
  onTestFinished(() => server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const sources = [makersRelease(`http://127.0.0.1:${server.address().port}`)];
  const publish = (bytes) => writeFileSync(join(dir, "SHA256SUMS"), `${hash("sha256", bytes)}  ${name}.tar.gz\n`);

  publish("other bytes");
  await expect(obtain(join(dir, "nats"), sources, "")).rejects.toThrow("does not match its published checksum");
  publish(readFileSync(join(dir, `${name}.tar.gz`)));
  await obtain(join(dir, "nats"), sources, "");
  expect(await versionOf(join(dir, "nats/nats-server"))).toBe("2.15.1");
});
