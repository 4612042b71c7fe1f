import { delimiter, dirname, join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { run } from "../packages/dev-servers/src/run.ts";
import { cachedInstall } from "./npm-cache.ts";

export const root = dirname(import.meta.dirname);

/** Runs the pinned pnpm in the checkout. It is kept in the user's cache, so only its first use needs a network. */
export async function pnpm(...args: string[]): Promise<void> {
  const bin = join(await cachedInstall([manifest.packageManager]), "node_modules/.bin");
  // Set-up needs the development dependencies, which NODE_ENV=production would leave out.
  const { NODE_ENV: _, ...env } = process.env;
  await run("pnpm", args, {
    cwd: root,
    stdio: "inherit",
    env: { ...env, PATH: `${bin}${delimiter}${env.PATH}`, TURBO_TELEMETRY_DISABLED: "1" },
  });
}
