// Runs before anything is installed, so it and its imports use no package.
import {
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { waitForLock } from "../packages/dev-servers/src/file-lock.ts";
import { pnpm, root } from "./pnpm.ts";

/** What has been done, for this file and for bin/turnpike. It goes when node_modules goes. */
const state = (name: string) => join(root, "node_modules/.turnpike", name);

const files = (...patterns: string[]) => globSync(patterns, { cwd: root }).map((path) => join(root, path));

/** Installs, generates and, if asked, builds: each only when its inputs have changed, and one process at a time. */
export async function setUp({ build }: { build: boolean }): Promise<void> {
  using _ = await waitForLock(join(root, ".turbo/setup.lock"));
  await install();
  await generate();

  rmSync(state("node.new"), { force: true });
  symlinkSync(process.execPath, state("node.new"));
  renameSync(state("node.new"), state("node"));
  stamp("ready");

  if (build) await buildPackages();
}

async function install(): Promise<void> {
  const lockfile = readFileSync(join(root, "pnpm-lock.yaml"));
  const installed = state("installed-lock.yaml");
  if (existsSync(installed) && lockfile.equals(readFileSync(installed))) return;
  // An installation that is cut short must not pass for done.
  for (const file of [installed, state("ready"), state("built")]) rmSync(file, { force: true });
  await pnpm("install", "--frozen-lockfile", "--ignore-scripts", "--config.confirmModulesPurge=false");
  mkdirSync(state("."), { recursive: true });
  writeFileSync(installed, lockfile);
}

/** Generating removes the descriptor first and writes it last, so its time is that of the last complete run. */
async function generate(): Promise<void> {
  const descriptor = statSync(join(root, "packages/contracts/gen/descriptor.binpb"), { throwIfNoEntry: false });
  const inputs = files("proto/**", "buf.gen.yaml", "package.json");
  if (descriptor && inputs.every((file) => statSync(file).mtimeMs <= descriptor.mtimeMs)) return;
  rmSync(state("built"), { force: true });
  await pnpm("run", "generate");
}

/** turbo knows which packages are stale. */
async function buildPackages(): Promise<void> {
  const hasBuild = (file: string) => JSON.parse(readFileSync(file, "utf8")).scripts?.build;
  if (files("packages/*/package.json").some(hasBuild)) {
    await pnpm("exec", "turbo", "run", "build", "--output-logs=errors-only");
  }
  stamp("built");
}

function stamp(name: string): void {
  writeFileSync(state(name), new Date().toISOString());
}
