import { EvidenceServiceDefinition, type ReplayRequest } from "@turnpike/contracts/evidence_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { describeReplay, describeReport } from "../evidence/report.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, print, resultCommand } from "../output.ts";

interface ScopeOptions extends JsonOption {
  readonly version?: number;
  readonly days?: number;
}

const DAY_MS = 86_400_000;

export function evidenceCommands(): Command[] {
  return [
    scoped("report", "show a plan's split, competence, latency and cost").action(report),
    scoped("replay", "recount a plan's recorded stages under another threshold")
      .requiredOption("--threshold <value>", "from 0 to 1, or trial, familiar, trusted, hands-off or entrusted")
      .action(replay),
  ];
}

function scoped(name: string, description: string): Command {
  return resultCommand(name, description)
    .argument("<name>")
    .option("--version <number>", "only this version's stages", positiveInteger)
    .option("--days <count>", "only the last days in UTC, counting today", positiveInteger);
}

function scopeOf(plan: string, { version, days }: ScopeOptions) {
  return { plan, version, sinceMs: days && Date.now() - (days - 1) * DAY_MS };
}

async function report(plan: string, options: ScopeOptions): Promise<void> {
  const result = await api(EvidenceServiceDefinition).getReport(scopeOf(plan, options));
  print(options, result, () => describeReport(result));
}

async function replay(plan: string, options: ScopeOptions & { threshold: string }): Promise<void> {
  const number = options.threshold.trim() === "" ? Number.NaN : Number(options.threshold);
  const trust: ReplayRequest["trust"] = Number.isFinite(number)
    ? { $case: "threshold", value: number }
    : { $case: "preset", value: options.threshold };
  const result = await api(EvidenceServiceDefinition).replay({ ...scopeOf(plan, options), trust });
  print(options, result, () => describeReplay(result));
}
