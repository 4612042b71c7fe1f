import { readdirSync, readFileSync } from "node:fs";

export type ProcessInfo = { pid: number; parent: number; program: string; cpuMs: number };

/** /proc counts in USER_HZ, which is 100 on every architecture that Node runs on. */
const tickMs = 10;

function inspect(pid: number): ProcessInfo[] {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  } catch {
    return []; // The process ended after it was listed, and its time now counts as its parent's.
  }
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  // User and system time, of the process and of the children it has reaped.
  const ticks = fields.slice(11, 15).reduce((sum, field) => sum + Number(field), 0);
  const program = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return [{ pid, parent: Number(fields[1]), program, cpuMs: ticks * tickMs }];
}

/** Every process below `root`, parents first. */
export function descendants(root: number): ProcessInfo[] {
  const all = readdirSync("/proc").map(Number).filter(Number.isInteger).flatMap(inspect);
  const children = Map.groupBy(all, (info) => info.parent);
  const below = (pid: number): ProcessInfo[] => (children.get(pid) ?? []).flatMap((info) => [info, ...below(info.pid)]);
  return below(root);
}

/**
 * Program names that do not say what a process does, so it takes its parent's name. Node 24 calls itself MainThread.
 */
const launchers = new Set(["node", "MainThread", "node-MainThread", "sh", "bash"]);

/**
 * The CPU time so far of every process that this one has started, by name. Walking the process tree ensures that no
 * broker, database or helper is missed. A process that is not in `names` is listed under its program's name.
 */
export function cpuMsByName(names: ReadonlyMap<number, string>): Record<string, number> {
  const known = new Map(names);
  const totals: Record<string, number> = {};
  for (const { pid, parent, program, cpuMs } of descendants(process.pid)) {
    const name = known.get(pid) ?? (launchers.has(program) ? known.get(parent) : undefined) ?? program;
    known.set(pid, name);
    totals[name] = (totals[name] ?? 0) + cpuMs;
  }
  return totals;
}
