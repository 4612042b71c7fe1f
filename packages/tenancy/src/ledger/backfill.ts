import type { Attempt } from "@turnpike/contracts/attempt";
import type { Decision } from "@turnpike/contracts/decision";
import type { Commit, SessionInfo } from "@turnpike/contracts/event";
import { type Amount, CallOrigin, Charge, LedgerBackfill } from "@turnpike/contracts/ledger";
import { callerOf, purposeName } from "@turnpike/contracts/origin";
import { PeriodSpend } from "@turnpike/contracts/tenant";
import { appendLedgerEntry, type Bus } from "@turnpike/event-store";
import { addressKey, type Nats, readSharedValues, SharedValue } from "@turnpike/nats";
import { amountOf, NANO_USD_PER_USD, subtract } from "./amount.ts";
import { chargeOf } from "./charge.ts";
import { MAX_CHARGES_PER_ENTRY } from "./writer.ts";

const WRITER = "backfill";
/** A tenant's calls are written for this many sequences of the log at a time, so a second run writes the same entries. */
const RANGE = 256;
/** Each range has this many entry numbers to itself. */
const NUMBERS_PER_RANGE = 100_000;

/** What a session's earlier commits say about the calls in its later ones. */
interface SessionFacts {
  info?: SessionInfo;
  caller?: Pick<CallOrigin, "key" | "user">;
  decision?: Pick<Decision, "plan" | "version" | "category">;
}

/**
 * Copies into the ledger the model calls of the commits that were stored before it existed, which are those before
 * its first entry. It does so once for each installation, and is safe to repeat after a crash or on several replicas.
 */
export async function backfillLedger(bus: Bus, signal = new AbortController().signal): Promise<void> {
  const { nats, log } = bus;
  const progress = new SharedValue(nats, "backfill", "ledger", LedgerBackfill);
  if ((await progress.read()).done) return;
  const work = { key: `backfill ${log.generation}`, name: "Copying earlier model calls into the ledger" };
  // A copy that is given up is not marked as done, so it is tried again once its crashes have expired.
  await nats.crashGuard.run(work, signal, async ({ failure }) => {
    if (failure) return;
    await copyCalls(bus, signal);
    await progress.change(() => ({ done: true }));
  });
}

async function copyCalls({ nats, log }: Bus, signal: AbortSignal): Promise<void> {
  const uncopied = await readOldBudgets(nats);
  const sessions = new Map<string, SessionFacts>();
  const byTenant = new Map<string, Charge[]>();
  let range = 0;

  async function writeRange(): Promise<void> {
    for (const [tenant, charges] of byTenant) {
      for (let part = 0; charges.length > 0; part++) {
        await append(nats, tenant, WRITER, range * NUMBERS_PER_RANGE + part, charges.splice(0, MAX_CHARGES_PER_ENTRY));
      }
    }
    byTenant.clear();
  }

  for await (const { sequence, commit } of log.scan(0)) {
    signal.throwIfAborted();
    if (commit.ledger) break;
    if (Math.ceil(sequence / RANGE) !== range) await writeRange();
    range = Math.ceil(sequence / RANGE);
    const facts = sessions.get(addressKey(commit)) ?? {};
    sessions.set(addressKey(commit), facts);
    const charges = byTenant.get(commit.tenant) ?? [];
    byTenant.set(commit.tenant, charges);
    const old = uncopied.get(commit.tenant);
    for (const charge of chargesIn(commit, facts)) {
      charges.push(charge);
      if (old && charge.timeMs >= old.startMs) old.amount = subtract(old.amount, amountOf(charge));
    }
  }
  await writeRange();
  for (const [tenant, { startMs, amount }] of uncopied) {
    if (amount.tokens > 0) await append(nats, tenant, `${WRITER}-erased`, 1, [erasedCharge(startMs, amount)]);
  }
}

/** A charge without usage is an attempt that was lost in a crash, which the ledger has as started and never ended. */
function append(nats: Nats, tenant: string, writer: string, number: number, charges: readonly Charge[]) {
  const [started, ended] = [charges.filter(({ usage }) => !usage), charges.filter(({ usage }) => usage)];
  return appendLedgerEntry(nats, tenant, { writer, number, started, ended, reserved: undefined, reservedByKey: [] });
}

/** Before there was a ledger, each budget kept a sum for its period. That sum also counts sessions that are erased. */
async function readOldBudgets(nats: Nats): Promise<Map<string, { startMs: number; amount: Amount }>> {
  const budgets = new Map<string, { startMs: number; amount: Amount }>();
  for await (const [tenant, { startMs, usd, tokens }] of readSharedValues(nats, "spend", PeriodSpend)) {
    budgets.set(tenant, { startMs, amount: { nanoUsd: Math.round(usd * NANO_USD_PER_USD), tokens } });
  }
  return budgets;
}

/** One charge for all that an old budget counted and the log no longer holds. Nothing is known of it but its sums. */
function erasedCharge(timeMs: number, { nanoUsd, tokens }: Amount): Charge {
  const usage = { inputTokens: Math.min(tokens, 2 ** 32 - 1), estimated: true };
  return Charge.create({
    origin: { purpose: "erased" },
    timeMs,
    usage,
    costUsd: Math.max(0, nanoUsd) / NANO_USD_PER_USD,
  });
}

/** The charges for the calls that a commit records. This also brings `facts` up to date. */
function chargesIn({ tenant, events, timeMs }: Commit, facts: SessionFacts): Charge[] {
  const chargesOf = (purpose: string, attempts: readonly Attempt[]) => {
    const origin = CallOrigin.create({ purpose, agent: facts.info?.agent, ...facts.caller, ...facts.decision });
    const billed = attempts.filter(({ usage, outcome }) => usage || outcome === "lost");
    return billed.map((attempt) => chargeOf(tenant, origin, timeMs, attempt));
  };
  return events.flatMap(({ kind }) => {
    if (kind?.$case === "sessionCreated") facts.info = kind.value;
    if (kind?.$case === "nodeAdded" && kind.value.sender) facts.caller = callerOf(kind.value.sender, facts.info);
    if (kind?.$case === "stageDecided" && kind.value.decision) {
      const { plan, version, category, judgeAttempts } = kind.value.decision;
      facts.decision = { plan, version, category };
      return chargesOf("decider", judgeAttempts);
    }
    return kind?.$case === "modelCalled" ? chargesOf(purposeName(kind.value.purpose), kind.value.attempts) : [];
  });
}
