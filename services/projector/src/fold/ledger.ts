import { modelName } from "@turnpike/contracts/candidates";
import { CallOrigin, type Charge } from "@turnpike/contracts/ledger";
import type { StoredCommit } from "@turnpike/event-store";
import {
  columnText,
  ledgerWriters,
  OVERHEAD,
  type RowOf,
  reportTallies,
  type Schema,
  type Sql,
  usageRollups,
  usageTallies,
} from "@turnpike/projections/store";
import { TIER_LIMITS } from "@turnpike/providers/cost";
import { amountOf, dayOf } from "@turnpike/tenancy";
import { type Write, write } from "../statements.ts";
import { Tally } from "./tally.ts";

type Writer = RowOf<typeof ledgerWriters>;

const NO_ORIGIN = CallOrigin.create();

const keyOf = ({ tenant, writer }: Pick<Writer, "tenant" | "writer">) => `${tenant} ${writer}`;

/** Reads the number of the newest entry that has been counted, for each writer that has an entry among the commits. */
export async function loadWriters(sql: Sql, schema: Schema, commits: readonly StoredCommit[]): Promise<Writer[]> {
  const named = commits.flatMap(({ commit: { tenant, ledger } }) => (ledger ? { tenant, writer: ledger.writer } : []));
  const wanted = [...new Map(named.map((one) => [keyOf(one), one])).values()];
  if (wanted.length === 0) return [];
  return sql<Writer[]>`
    select tenant, writer, number
    from unnest(${wanted.map(({ tenant }) => tenant)}::text[], ${wanted.map(({ writer }) => writer)}::text[])
         as wanted (tenant, writer),
    lateral (select number from ${sql(schema)}.ledger_writers
             where (tenant, writer) = (wanted.tenant, wanted.writer) limit 1) as found`;
}

/** What the ledger's entries add to the sums of usage and to the plans' reports. A repeated entry adds nothing. */
export function foldLedger(known: readonly Writer[], commits: readonly StoredCommit[]): Write[] {
  const writers = new Map(known.map((writer) => [keyOf(writer), writer]));
  const usage = new Tally(usageTallies);
  const reports = new Tally(reportTallies);
  for (const { commit } of commits) {
    const { tenant, ledger } = commit;
    if (!ledger) continue;
    const writer = { tenant, writer: ledger.writer, number: ledger.number };
    if (writer.number <= (writers.get(keyOf(writer))?.number ?? 0)) continue;
    writers.set(keyOf(writer), writer);
    for (const charge of ledger.started) usage.at(usageKeyOf(tenant, charge)).unknown_calls++;
    for (const charge of ledger.ended) {
      addToUsage(usage.at(usageKeyOf(tenant, charge)), charge);
      addToReport(reports, tenant, charge);
    }
  }
  const rollups = usageRollups.map((table) => usage.rolledUp(table).toWrite());
  return [write(ledgerWriters, [...writers.values()]), usage.toWrite(), ...rollups, reports.toWrite()];
}

function usageKeyOf(tenant: string, { origin = NO_ORIGIN, timeMs, candidate, userDigest = "" }: Charge) {
  return {
    tenant,
    day: dayOf(timeMs),
    purpose: origin.purpose,
    key_name: columnText(origin.key),
    user_digest: userDigest,
    agent: columnText(origin.agent),
    plan: columnText(origin.plan),
    model: columnText(modelName(candidate)),
  };
}

function addToUsage(sums: ReturnType<Tally<typeof usageTallies>["at"]>, charge: Charge): void {
  const { usage, costUsd, wasStarted } = charge;
  if (wasStarted) sums.unknown_calls--;
  if (!usage) return;
  sums.calls++;
  sums.input_tokens += usage.inputTokens;
  sums.output_tokens += usage.outputTokens;
  sums.cost_nano_usd += amountOf(charge).nanoUsd;
  if (costUsd === undefined) sums.unpriced_calls++;
  if (usage.estimated) sums.estimated_calls++;
}

/** The purposes that a plan's report counts. Summaries and side calls belong to no stage. */
const OVERHEAD_OF = new Map<string, number>([
  ["step", OVERHEAD.none],
  // The primary group alone would have its answers checked too.
  ["check", OVERHEAD.none],
  ["decider", OVERHEAD.decider],
  ["shadow", OVERHEAD.shadow],
  ["judge", OVERHEAD.judge],
]);

function overheadOf({ origin = NO_ORIGIN, failed }: Charge): number | undefined {
  const overhead = OVERHEAD_OF.get(origin.purpose);
  if (overhead !== OVERHEAD.none) return overhead;
  if (origin.isEscalation) return OVERHEAD.escalation;
  return failed ? OVERHEAD.failover : overhead;
}

function addToReport(reports: Tally<typeof reportTallies>, tenant: string, charge: Charge): void {
  const { origin = NO_ORIGIN, timeMs, candidate, usage, costUsd, hourWriteTokens = 0 } = charge;
  const overhead = overheadOf(charge);
  if (!usage || overhead === undefined) return;
  const sums = reports.at({
    tenant,
    plan: columnText(origin.plan),
    version: origin.version,
    day: dayOf(timeMs),
    category: columnText(origin.category),
    selected_group: "",
    reason: "",
    ran_group: origin.purpose === "step" ? columnText(candidate?.group ?? "") : origin.purpose,
    model: columnText(modelName(candidate)),
    reasoning: columnText(candidate?.reasoning ?? ""),
    overhead,
    prompt_over: TIER_LIMITS.findLast((limit) => usage.inputTokens > limit) ?? 0,
    service_tier: columnText(charge.serviceTier ?? ""),
  });
  sums.input_tokens += usage.inputTokens;
  sums.output_tokens += usage.outputTokens;
  sums.cache_read_tokens += usage.cacheReadTokens;
  sums.cache_write_tokens += usage.cacheWriteTokens;
  sums.hour_write_tokens += hourWriteTokens;
  // A call whose baseline was not recorded is taken to have lost no cache.
  const { baseline = { readTokens: usage.cacheReadTokens, writeTokens: usage.cacheWriteTokens, hourWriteTokens } } =
    charge;
  sums.baseline_read_tokens += baseline.readTokens;
  sums.baseline_write_tokens += baseline.writeTokens;
  sums.baseline_hour_write_tokens += baseline.hourWriteTokens;
  sums.cost_nano_usd += amountOf(charge).nanoUsd;
  if (costUsd === undefined) sums.unpriced_calls++;
}
