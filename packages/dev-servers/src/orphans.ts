import { readdirSync, readFileSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { run } from "./run.ts";

/** How long a server may take to shut down before it is killed. Neither NATS nor Postgres loses data when killed. */
export const STOP_GRACE_MS = 10_000;

/**
 * Returns the name that identifies a folder's server on its command line. Unlike a pid, the name is never reused by
 * another process. It comes from the folder's inode, so a moved folder keeps its name and a copy gets a new one.
 */
export function serverName(dir: string): string {
  const { dev, ino } = statSync(dir, { bigint: true });
  return `turnpike-${dev}-${ino}-server`;
}

/** Stops any processes that an earlier start left running under this name. The caller must hold the folder's lock. */
export async function stopOrphans(name: string): Promise<void> {
  const pattern = new RegExp(` --(cluster_)?name=${name}|^postgres: ${name}:`);
  const find = async () => (await listProcesses()).filter(({ command }) => pattern.test(command));
  const killAt = Date.now() + STOP_GRACE_MS;
  for (const { pid } of await find()) {
    send(pid, "SIGINT");
    send(pid, "SIGCONT");
  }
  for (let left = await find(); left.length > 0; left = await find()) {
    if (Date.now() > killAt) for (const { pid } of left) send(pid, "SIGKILL");
    await setTimeout(10);
  }
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
  }
}

async function listProcesses(): Promise<{ pid: number; command: string }[]> {
  if (process.platform !== "linux") {
    const table = await run("ps", ["-axww", "-o", "pid=,command="]);
    return [...table.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, command = ""]) => ({ pid: Number(pid), command }));
  }
  // Read /proc directly, because minimal Linux systems have no ps.
  return readdirSync("/proc")
    .filter((entry) => /^\d+$/.test(entry))
    .flatMap((pid) => {
      try {
        return { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ") };
      } catch {
        return []; // The process has ended since /proc was listed.
      }
    });
}
