import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toSvg } from "./chart.ts";
import type { Figures } from "./measure.ts";
import { conditionsOf, type Run, summarise } from "./report.ts";
import { table } from "./table.ts";
import type { Workload } from "./workloads.ts";

const DOCS = join(import.meta.dirname, "../../docs");
/** These systems are not products, and only show the best possible figures. They do not count as peers. */
const BASELINES = ["floor", "direct"];

type Shown = (workload: Workload) => boolean;

/** A table of one figure by system and workload. Turnpike's figures are also given as a ratio to the best peer's. */
function matrix(
  run: Run,
  title: string,
  shown: Shown,
  figure: (figures: Figures) => number,
  digits: number,
  best = Math.min,
): string {
  const workloads = run.workloads.filter(shown);
  const columns = workloads.map(
    (workload) =>
      new Map(summarise(run, workload).flatMap(({ system, figures }) => (figures ? [[system, figure(figures)]] : []))),
  );
  const isOurs = (system: string) => system.startsWith("turnpike");
  const cell = (system: string, column: Map<string, number>) => {
    const peers = [...column].flatMap(([name, value]) => (isOurs(name) || BASELINES.includes(name) ? [] : value));
    const value = column.get(system);
    const share = value && isOurs(system) && peers.length > 0 ? ` (**${(value / best(...peers)).toFixed(2)}**)` : "";
    return (value?.toFixed(digits) ?? "") + share;
  };
  const systems = new Set(columns.flatMap((column) => [...column.keys()]));
  const rows = [...systems].map((system) => [system, ...columns.map((column) => cell(system, column))]);
  return table([[title, ...workloads.map(({ name }) => name)], ...rows]);
}

/** Rewrites the chart, and the text between the markers in docs/performance.md. */
export function publish(run: Run): void {
  const busyTurns: Shown = ({ context, sessions, syncMs }) => !context && sessions > 1 && !syncMs;
  const busyGateway: Shown = ({ context, sessions, syncMs }) => !!context && sessions > 1 && !syncMs;
  const onSlowDisk: Shown = ({ syncMs }) => !!syncMs;
  const alone: Shown = ({ sessions }) => sessions === 1;
  const blocks: Record<string, string[]> = {
    conditions: [conditionsOf(run).join("\n")],
    turns: [matrix(run, "CPU-ms a turn", busyTurns, ({ cpuMs }) => cpuMs, 2)],
    slow: [
      conditionsOf(run).slice(1).join("\n"),
      matrix(run, "Turns or requests a second", onSlowDisk, ({ turnsPerSecond }) => turnsPerSecond, 0, Math.max),
      matrix(run, "CPU-ms each", onSlowDisk, ({ cpuMs }) => cpuMs, 2),
    ],
    gateway: [matrix(run, "CPU-ms a request", busyGateway, ({ cpuMs }) => cpuMs, 2)],
    latency: [
      matrix(
        run,
        "Median ms to the end",
        ({ context, syncMs }) => !context && !syncMs,
        ({ latencyMs }) => latencyMs,
        1,
      ),
      matrix(run, "Median ms to the first token", alone, ({ firstTokenMs }) => firstTokenMs, 2),
    ],
  };
  rewriteBlocks(blocks);
  const workloads = run.workloads.filter((workload) => !alone(workload) && !onSlowDisk(workload));
  writeFileSync(join(DOCS, "performance.svg"), toSvg({ ...run, workloads }));
}

/** Replaces the text between the markers of these names in docs/performance.md, and leaves the other blocks alone. */
export function rewriteBlocks(blocks: Record<string, string[]>): void {
  const page = join(DOCS, "performance.md");
  const text = readFileSync(page, "utf8").replace(
    /(<!-- bench: (\w+) -->).*?(<!-- end -->)/gs,
    (block, start, name, end) => (blocks[name] ? [start, ...blocks[name], end].join("\n\n") : block),
  );
  writeFileSync(page, text);
}
