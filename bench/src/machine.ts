import { statfsSync } from "node:fs";
import { availableParallelism, cpus, loadavg, release, tmpdir, totalmem } from "node:os";

const tmpfsMagic = 0x01021994;

/** Describes this machine, or throws if measurements on it would be misleading. */
export function inspectMachine() {
  if (process.platform !== "linux") throw new Error("The benchmark reads CPU time from /proc, so it needs Linux.");
  if (statfsSync(tmpdir()).type === tmpfsMagic) {
    throw new Error(`${tmpdir()} is in memory, where a sync costs nothing. Set TMPDIR to a folder on a disk.`);
  }
  return {
    cpu: cpus()[0]?.model ?? "unknown",
    cores: availableParallelism(),
    memoryGiB: Math.round(totalmem() / 2 ** 30),
    kernel: release(),
    node: process.versions.node,
    loadBefore: loadavg()[0] ?? 0,
  };
}

export type Machine = ReturnType<typeof inspectMachine>;
