import { existsSync, renameSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { waitForLock } from "../packages/local/src/file-lock.ts";
import { cacheDir } from "../packages/local/src/programs/cache-dir.ts";
import { run } from "../packages/local/src/run.ts";

export const root = dirname(import.meta.dirname);

/** Runs the pinned pnpm in the checkout. It is kept in the user's cache, so only its first use needs a network. */
export async function pnpm(...args: string[]): Promise<void> {
  const bin = join(await installedPnpm(), "node_modules/.bin");
  // Set-up needs the development dependencies, which NODE_ENV=production would leave out.
  const { NODE_ENV: _, ...env } = process.env;
  await run("pnpm", args, {
    cwd: root,
    stdio: "inherit",
    env: { ...env, PATH: `${bin}${delimiter}${env.PATH}`, TURBO_TELEMETRY_DISABLED: "1" },
  });
}

async function installedPnpm(): Promise<string> {
  const dir = join(cacheDir(), manifest.packageManager);
  using _ = await waitForLock(`${dir}.lock`);
  if (!existsSync(dir)) {
    console.error(`Getting ${manifest.packageManager}, once, into ${cacheDir()}`);
    const partial = `${dir}.partial`;
    rmSync(partial, { recursive: true, force: true });
    await run("npm", ["install", "--prefix", partial, "--ignore-scripts=false", "--no-audit", manifest.packageManager]);
    renameSync(partial, dir);
  }
  return dir;
}
