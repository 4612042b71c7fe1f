import type { Machine } from "./machine.ts";
import type { Figures, Outcome } from "./measure.ts";
import type { Options } from "./options.ts";
import { median } from "./statistics.ts";
import { table } from "./table.ts";
import type { Workload } from "./workloads.ts";

export type Measurement = { workload: string; system: string; round: number } & Outcome;

export type Run = {
  date: string;
  machine: Machine;
  versions: Record<string, string>;
  options: Options;
  workloads: Workload[];
  measurements: Measurement[];
};

type Summary = { system: string; cpuMsByRound: number[] } & Outcome;

function medianOf(rounds: Figures[]): Figures {
  const of = (figure: (round: Figures) => number) => median(rounds.map(figure));
  const names = new Set(rounds.flatMap((round) => Object.keys(round.cpuMsByProcess)));
  return {
    turns: of((round) => round.turns),
    turnsPerSecond: of((round) => round.turnsPerSecond),
    cpuMs: of((round) => round.cpuMs),
    cpuMsByProcess: Object.fromEntries([...names].map((name) => [name, of((r) => r.cpuMsByProcess[name] ?? 0)])),
    harnessCpuMs: of((round) => round.harnessCpuMs),
    latencyMs: of((round) => round.latencyMs),
    firstTokenMs: of((round) => round.firstTokenMs),
  };
}

/** The median of each system's rounds. One failed round fails the system, so that no wrong reply is averaged away. */
export function summarise(run: Run, workload: Workload): Summary[] {
  const measurements = run.measurements.filter((measurement) => measurement.workload === workload.name);
  return [...Map.groupBy(measurements, ({ system }) => system)].map(([system, outcomes]) => {
    const error = outcomes.find((outcome) => outcome.error !== undefined)?.error;
    const rounds = outcomes.flatMap((outcome) => outcome.figures ?? []);
    const cpuMsByRound = rounds.map((round) => round.cpuMs);
    return { system, cpuMsByRound, ...(error === undefined ? { figures: medianOf(rounds) } : { error }) };
  });
}

const ms = (value: number) => value.toFixed(2);

function describe({ sessions, turns, messageBytes, script, context, syncMs }: Workload): string {
  return [
    `${sessions} at once`,
    context ? `requests of ${context.requestBytes / 1000} KB` : `${turns} turns a session, ${messageBytes} B in`,
    `${script.replyBytes} B out in ${script.chunks} chunks${script.paceMs > 0 ? ` ${script.paceMs} ms apart` : ""}`,
    ...(script.tool ? ["one tool call a turn"] : []),
    ...(syncMs ? [`${syncMs} ms added to each sync`] : []),
  ].join(", ");
}

function section(workload: Workload, summaries: Summary[]): string[] {
  const unit = workload.context ? "request" : "turn";
  const direct = summaries.find(({ system }) => system === "direct")?.figures;
  const columns: Record<string, (figures: Figures, cpuMsByRound: number[]) => string> = {
    [`CPU-ms a ${unit}`]: ({ cpuMs }) => ms(cpuMs),
    Range: (_, rounds) => `${ms(Math.min(...rounds))}–${ms(Math.max(...rounds))}`,
    "By process": ({ cpuMsByProcess }) =>
      Object.entries(cpuMsByProcess)
        .map(([name, cpuMs]) => `${name} ${ms(cpuMs)}`)
        .join(", "),
    [`${unit}s/s`]: ({ turnsPerSecond }) => turnsPerSecond.toFixed(0),
    "p50 ms": ({ latencyMs }) => ms(latencyMs),
    "First token ms": ({ firstTokenMs }) => ms(firstTokenMs),
    ...(direct && { "Added ms": ({ firstTokenMs }: Figures) => ms(firstTokenMs - direct.firstTokenMs) }),
  };
  const header = ["System", ...Object.keys(columns)];
  const rows = summaries.map(({ system, figures, cpuMsByRound }) => [
    system,
    ...Object.values(columns).map((cell) => (figures ? cell(figures, cpuMsByRound) : "failed")),
  ]);
  const failures = summaries.flatMap(({ system, error }) =>
    error === undefined ? [] : `${system} failed: ${error.replace(/\s+/g, " ").slice(0, 300)}`,
  );
  return [`## ${workload.name}`, `${describe(workload)}.`, table([header, ...rows]), ...failures];
}

export function conditionsOf(run: Run): string[] {
  const { cpu, cores, memoryGiB, kernel, node, loadBefore } = run.machine;
  const { rounds, seconds, warmup } = run.options;
  const versions = Object.entries({ Node: node, ...run.versions }).map((entry) => entry.join(" "));
  return [
    `${cpu}, ${cores} cores, ${memoryGiB} GiB, Linux ${kernel}. Load average before the run: ${loadBefore}.`,
    `${versions.join(", ")}.`,
    `Medians of ${rounds} × ${seconds} s, each after ${warmup} s of warm-up.`,
    ...(run.options["cpu-prof"] ? ["Turnpike ran under the profiler, which adds to its figures."] : []),
  ];
}

export function toMarkdown(run: Run): string {
  const paragraphs = [
    `# Benchmark of ${run.date.slice(0, 10)}`,
    ...conditionsOf(run),
    ...run.workloads.flatMap((workload) => section(workload, summarise(run, workload))),
  ];
  return `${paragraphs.join("\n\n")}\n`;
}

export function toJson(run: Run): string {
  const medians = Object.fromEntries(run.workloads.map((workload) => [workload.name, summarise(run, workload)]));
  return `${JSON.stringify({ ...run, medians }, null, 2)}\n`;
}
