import { join } from "node:path";
import { drive } from "./driver.ts";
import type { Options } from "./options.ts";
import { loopback, Rig } from "./rig.ts";
import { median } from "./statistics.ts";
import type { Setting, System } from "./system.ts";
import type { Workload } from "./workloads.ts";

/** CPU figures are per turn, or per request for a gateway. */
export type Figures = {
  turns: number;
  turnsPerSecond: number;
  cpuMs: number;
  cpuMsByProcess: Record<string, number>;
  /** The CPU time of the scripted model and the driver, which `cpuMs` leaves out. */
  harnessCpuMs: number;
  latencyMs: number;
  firstTokenMs: number;
};

export type Outcome = { figures: Figures; error?: undefined } | { error: string; figures?: undefined };

type Job = { system: System; workload: Workload; options: Options; profileDir: string | undefined };

async function run(system: System, setting: Setting, signal: AbortSignal): Promise<Figures> {
  const { rig, workload, options } = setting;
  const { client, settle } = await system.start(setting);
  // Call `settle` before the warm-up too. Its first call takes new paths through compiled code, which V8 would
  // otherwise recompile during the measured window.
  await settle?.();
  await drive(client, workload, options.warmup, signal);
  await settle?.();

  const before = rig.cpuMs();
  const driverBefore = process.cpuUsage();
  const start = performance.now();
  const timings = await drive(client, workload, options.seconds, signal);
  const seconds = (performance.now() - start) / 1000;
  await settle?.();
  const driver = process.cpuUsage(driverBefore);
  const after = Object.entries(rig.cpuMs());

  const turns = timings.latencyMs.length;
  const perTurn = after.map(([name, cpuMs]) => [name, (cpuMs - (before[name] ?? 0)) / turns] as const);
  const { model = 0, ...cpuMsByProcess } = Object.fromEntries(perTurn.filter(([, cpuMs]) => cpuMs !== 0));
  return {
    turns,
    turnsPerSecond: turns / seconds,
    cpuMs: Object.values(cpuMsByProcess).reduce((sum, cpuMs) => sum + cpuMs, 0),
    cpuMsByProcess,
    harnessCpuMs: model + (driver.user + driver.system) / 1000 / turns,
    latencyMs: median(timings.latencyMs),
    firstTokenMs: median(timings.firstTokenMs),
  };
}

/** Measures one system on one workload. Nothing else runs meanwhile, since even an idle peer uses CPU. */
export async function measure({ system, ...job }: Job, signal: AbortSignal): Promise<Outcome> {
  await using rig = new Rig(signal, job.workload.syncMs);
  try {
    const port = await rig.freePort();
    rig.node("model", join(import.meta.dirname, "model.ts"), { port, script: job.workload.script });
    await rig.ready(loopback(port));
    return { figures: await run(system, { ...job, rig, modelOrigin: loopback(port) }, signal) };
  } catch (error) {
    if (!signal.aborted) process.stderr.write(rig.lastOutput());
    return failure(error);
  }
}

export const failure = (error: unknown) => ({ error: error instanceof Error ? error.message : String(error) });
