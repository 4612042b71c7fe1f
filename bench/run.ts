import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { toSvg } from "./src/chart.ts";
import { inspectMachine } from "./src/machine.ts";
import { failure, measure, type Outcome } from "./src/measure.ts";
import { choose, flagHelp, type Options, parseOptions } from "./src/options.ts";
import { publish } from "./src/publish.ts";
import { type Run, toJson, toMarkdown } from "./src/report.ts";
import type { System } from "./src/system.ts";
import { gateways } from "./src/systems/gateways.ts";
import { postgresPeers } from "./src/systems/postgres-peers.ts";
import { restate } from "./src/systems/restate.ts";
import { turnpikes } from "./src/systems/turnpike.ts";
import { type Workload, workloadsOf } from "./src/workloads.ts";

const allSystems = [...turnpikes, restate, ...postgresPeers, ...gateways];

function help(options: Options): string {
  const names = (items: { name: string }[]) => items.map(({ name }) => name).join(", ");
  const lists = [`Systems: ${names(allSystems)}`, `Workloads: ${names(workloadsOf(options))}`];
  return ["Usage: node bench/run.ts [flags]", "", ...flagHelp, "", ...lists].join("\n");
}

/** Installs the systems before anything is measured. Returns the error of each one that could not be installed. */
async function prepare(systems: System[], run: Run): Promise<Map<System, Outcome>> {
  const failures = new Map<System, Outcome>();
  for (const system of systems) {
    try {
      Object.assign(run.versions, await system.prepare());
    } catch (error) {
      failures.set(system, failure(error));
    }
  }
  return failures;
}

async function benchmark(options: Options, signal: AbortSignal): Promise<void> {
  const chosen = choose(allSystems, options.only);
  const serves = (system: System, { context, systems }: Workload) =>
    options.only ? system.serves.includes(context ? "gateway" : "turns") : systems.includes(system.name);
  const workloads = choose(workloadsOf(options), options.workloads).filter((w) => chosen.some((s) => serves(s, w)));
  const systems = chosen.filter((system) => workloads.some((workload) => serves(system, workload)));
  if (systems.length === 0) throw new Error("None of these systems runs any of these workloads.");

  const date = new Date().toISOString();
  const run: Run = { date, machine: inspectMachine(), versions: {}, options, workloads, measurements: [] };
  const out = resolve(options.out ?? join(import.meta.dirname, "results", date.slice(0, 19).replaceAll(":", "-")));
  mkdirSync(out, { recursive: true });
  const uninstalled = await prepare(systems, run);

  for (const workload of workloads) {
    const rivals = systems.filter((system) => serves(system, workload));
    for (let round = 1; round <= options.rounds; round++) {
      // Every other round runs in reverse order, so that a drift in the machine's speed favours no system.
      for (const system of round % 2 === 1 ? rivals : rivals.toReversed()) {
        const label = `${workload.name}.${system.name}.${round}`;
        const profileDir = options["cpu-prof"] ? join(out, label) : undefined;
        const outcome = uninstalled.get(system) ?? (await measure({ system, workload, options, profileDir }, signal));
        signal.throwIfAborted();
        console.error(`${label}: ${outcome.figures ? `${outcome.figures.cpuMs.toFixed(2)} CPU-ms` : outcome.error}`);
        if (!outcome.figures) process.exitCode = 1;
        run.measurements.push({ workload: workload.name, system: system.name, round, ...outcome });
        writeFileSync(join(out, "results.json"), toJson(run));
        writeFileSync(join(out, "results.md"), toMarkdown(run));
      }
    }
  }
  writeFileSync(join(out, "results.svg"), toSvg(run));
  console.log(toMarkdown(run));
  console.error(`Saved in ${out}`);
  if (options.publish && !process.exitCode) publish(run);
}

const stop = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop.abort(new Error(`Stopped by ${signal}.`)));

try {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) console.log(help(options));
  else await benchmark(options, stop.signal);
} catch (error) {
  console.error(failure(error).error);
  process.exitCode = 1;
}
