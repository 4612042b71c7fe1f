// Set-up uses this file before anything is installed, so it imports no package.
import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs a program to its end, without a shell, and returns what it printed. A failure carries its own words. */
export async function run(command: string, args: string[], options: SpawnOptions = {}): Promise<string> {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options });
  const [[code, signal], stdout = "", stderr = "see its output above"] = await Promise.all([
    once(child, "close"),
    child.stdout ? text(child.stdout) : undefined,
    child.stderr ? text(child.stderr) : undefined,
  ]);
  if (code !== 0) throw new Error(`${command} failed (${signal ?? `exit code ${code}`}): ${stderr.trim()}`);
  return stdout;
}
