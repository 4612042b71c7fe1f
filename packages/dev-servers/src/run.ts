// The set-up script uses this file before any dependency is installed, so it must not import a package.
import { type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** Runs a program without a shell and returns its stdout. If the program fails, the error includes its stderr. */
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
