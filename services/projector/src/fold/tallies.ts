import type { Candidate } from "@turnpike/contracts/attempt";
import type { Decision } from "@turnpike/contracts/decision";
import type { Spend } from "@turnpike/contracts/spend";
import { columnText, DAY_MS, histograms, NANO, replayTallies, reportTallies } from "@turnpike/projections/store";
import type { Write } from "../write.ts";
import { isFraction, type Stage } from "./stage.ts";
import { Tally } from "./tally.ts";

/** The last day that a date can name. */
const LAST_DAY = 100_000_000;

export function periodOf(tenant: string, { selection, timeMs }: Stage) {
  const day = Math.floor(timeMs / DAY_MS);
  return {
    tenant,
    plan: columnText(selection?.plan ?? ""),
    version: selection?.version ?? 0,
    day: day > 0 && day < LAST_DAY ? day : 0,
    category: columnText(selection?.category ?? ""),
  };
}

type Period = ReturnType<typeof periodOf>;

/** Empty unless the stage has a score, and one group gave all its answers. */
export function scoredGroupOf({ assessment, execution: { answeredBy } }: Stage): string {
  const group = answeredBy[0]?.group ?? "";
  return assessment?.score !== undefined && answeredBy.every((one) => one.group === group) ? columnText(group) : "";
}

/** The sums over stages. A stage that changes is taken out as it was, and counted again as it is. */
export class Tallies {
  readonly #report = new Tally(reportTallies);
  readonly #replay = new Tally(replayTallies);
  readonly #histograms = new Tally(histograms);

  count(sign: 1 | -1, tenant: string, stage: Stage): void {
    if (!stage.selection) return;
    const period = periodOf(tenant, stage);
    this.#countForReport(sign, period, stage, stage.selection);
    this.#countForReplay(sign, period, stage, stage.selection);
    const { firstTokenMs, durationMs } = stage.execution;
    if (firstTokenMs === undefined) return;
    const countIn = (metric: string, bucket: number) =>
      this.#histograms.add(sign, { ...period, metric, bucket }, { stages: 1 });
    countIn("first_token_ms", twoDigits(firstTokenMs));
    countIn("duration_ms", twoDigits(durationMs));
    if (scoredGroupOf(stage) === "regular") countIn("regular_score", thousandths(stage.assessment?.score ?? 0));
  }

  toWrites(): Write[] {
    return [this.#report.toWrite(), this.#replay.toWrite(), this.#histograms.toWrite()];
  }

  #countForReport(sign: number, period: Period, { execution, assessment }: Stage, selection: Decision): void {
    const keyOf = (candidate: Candidate | undefined, overhead: boolean) => ({
      ...period,
      selected_group: columnText(selection.group),
      reason: columnText(selection.reason),
      ran_group: columnText(candidate?.group ?? selection.group),
      model: candidate ? columnText(`${candidate.provider}/${candidate.model}`) : "",
      reasoning: columnText(candidate?.reasoning ?? ""),
      overhead: Number(overhead),
    });
    const answered = execution.firstTokenMs !== undefined;
    this.#report.add(sign, keyOf(execution.answeredBy.at(-1), false), {
      stages: 1,
      answered: Number(answered),
      failed: Number(execution.status === "failed"),
      scored: Number(assessment?.score !== undefined),
      score_millionths: Math.round((assessment?.score ?? 0) * 1e6),
      protections_applied: Number(selection.assessment?.protection === "applied"),
      protections_released: Number(selection.assessment?.protection === "released"),
      relays: execution.relays,
      fallbacks: Number(selection.fallbackCause !== ""),
      decision_ms: selection.durationMs,
      first_token_ms: execution.firstTokenMs ?? 0,
      duration_ms: answered ? execution.durationMs : 0,
    });
    for (const { candidate, overhead, spend } of execution.spends) {
      if (!spend) continue;
      const costs = { cost_nano_usd: Math.round(spend.knownCostUsd * NANO), unpriced_attempts: spend.unpricedAttempts };
      this.#report.add(sign, keyOf(candidate, overhead), Object.assign(tokensOf(spend), costs));
    }
  }

  #countForReplay(sign: number, period: Period, { execution }: Stage, selection: Decision): void {
    const { pSimple, group, reason, assessment } = selection;
    const key = {
      ...period,
      selected_group: columnText(group),
      left_out: isFraction(pSimple) ? "" : columnText(reason || "unknown"),
      protected: Number(assessment?.protection === "applied"),
      p_thousandths: isFraction(pSimple) ? thousandths(pSimple) : 0,
    };
    this.#replay.add(sign, key, { stages: 1 });
    if (key.left_out) return;
    for (const { overhead, spend } of execution.spends)
      if (spend && !overhead) this.#replay.add(sign, key, tokensOf(spend));
  }
}

function tokensOf(spend: Spend) {
  return {
    input_tokens: spend.inputTokens,
    output_tokens: spend.outputTokens,
    cache_read_tokens: spend.cacheReadTokens,
    cache_write_tokens: spend.cacheWriteTokens,
  };
}

/** The highest threshold, in thousandths, that the value reaches. It compares as the router does. */
function thousandths(value: number): number {
  const nearest = Math.round(value * 1000);
  return nearest / 1000 <= value ? nearest : nearest - 1;
}

function twoDigits(ms: number): number {
  return ms < 100 ? ms : Number(ms.toPrecision(2));
}
