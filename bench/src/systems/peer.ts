import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { AppSettings } from "../../peers/settings.ts";
import { loopback } from "../rig.ts";
import type { Setting } from "../system.ts";

export const peerDir = (peer: string) => join(import.meta.dirname, "../../peers", peer);

/** Installs a peer's pinned packages in its own folder, outside the workspace, and returns their versions. */
export async function install(peer: string): Promise<Record<string, string>> {
  const cwd = peerDir(peer);
  const manifest = readFileSync(join(cwd, "package.json"), "utf8");
  const receipt = join(cwd, "node_modules/.installed.json");
  if (!existsSync(receipt) || readFileSync(receipt, "utf8") !== manifest) {
    console.error(`Installing ${peer}`);
    // No peer needs its install scripts, and Restate's reports the installation to a third party.
    const flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--include=dev"];
    await promisify(execFile)("npm", ["install", ...flags], { cwd, timeout: 600_000 });
    writeFileSync(receipt, manifest);
  }
  return JSON.parse(manifest).dependencies;
}

/** Starts peers/<peer>/app.ts and returns its origin. `more` holds the settings that only this peer has. */
export async function startApp(
  { rig, modelOrigin, workload }: Setting,
  peer: string,
  more = {},
  env = {},
): Promise<string> {
  const settings: AppSettings = { port: await rig.freePort(), modelOrigin, tool: workload.script.tool };
  rig.node("app", join(peerDir(peer), "app.ts"), { ...settings, ...more }, env);
  await rig.ready(loopback(settings.port));
  return loopback(settings.port);
}
