// This file runs before any dependency is installed, so neither it nor its imports may use a package.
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

/** The path of a marker for a finished set-up step. bin/turnpike reads these too. They vanish with node_modules. */
const state = (name: string) => join(root, "node_modules/.turnpike", name);

const files = (...patterns: string[]) => globSync(patterns, { cwd: root }).map((path) => join(root, path));

/**
 * Installs dependencies, generates code and optionally builds. Each step runs only if its inputs have changed, and only
 * one process sets up at a time.
 */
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
  // Remove the markers first, so that an interrupted installation is not taken for a finished one.
  for (const file of [installed, state("ready"), state("built")]) rmSync(file, { force: true });
  await pnpm("install", "--frozen-lockfile", "--ignore-scripts", "--config.confirmModulesPurge=false");
  mkdirSync(state("."), { recursive: true });
  writeFileSync(installed, lockfile);
}

/**
 * Generates code from proto/ if an input is newer than the descriptor. Generating removes the descriptor first and
 * writes it last, so its modification time is that of the last complete run.
 */
async function generate(): Promise<void> {
  const descriptor = statSync(join(root, "packages/contracts/gen/descriptor.binpb"), { throwIfNoEntry: false });
  const inputs = files("proto/**", "buf.gen.yaml", "package.json");
  if (descriptor && inputs.every((file) => statSync(file).mtimeMs <= descriptor.mtimeMs)) return;
  rmSync(state("built"), { force: true });
  await pnpm("run", "generate");
}

/** Builds the packages through turbo, which skips those that are up to date. */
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
