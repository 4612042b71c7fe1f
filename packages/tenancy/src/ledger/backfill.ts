import type { Attempt } from "@turnpike/contracts/attempt";
import type { Decision } from "@turnpike/contracts/decision";
import type { Commit, SessionInfo } from "@turnpike/contracts/event";
import { CallOrigin, type Charge, LedgerBackfill } from "@turnpike/contracts/ledger";
import { callerOf, purposeName } from "@turnpike/contracts/origin";
import { appendLedgerEntry, type Bus } from "@turnpike/event-store";
import { addressKey, SharedValue } from "@turnpike/nats";
import { chargeOf } from "./charge.ts";

const WRITER = "backfill";
/** Each tenant gets one entry for this many sequences of the log. Fixed ranges make a second run write the same entries. */
const RANGE = 256;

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
export async function backfillLedger({ nats, log }: Bus, signal: AbortSignal): Promise<void> {
  const progress = new SharedValue(nats, "backfill", "ledger", LedgerBackfill);
  if ((await progress.read()).done) return;
  const sessions = new Map<string, SessionFacts>();
  const byTenant = new Map<string, Charge[]>();
  let range = 0;

  async function writeRange(): Promise<void> {
    for (const [tenant, charges] of byTenant) {
      const [started, ended] = [charges.filter(({ usage }) => !usage), charges.filter(({ usage }) => usage)];
      await appendLedgerEntry(nats, tenant, { writer: WRITER, number: range, started, ended, reserved: undefined });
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
    const charges = chargesIn(commit, facts);
    if (charges.length > 0) byTenant.set(commit.tenant, [...(byTenant.get(commit.tenant) ?? []), ...charges]);
  }
  await writeRange();
  await progress.change(() => ({ done: true }));
}

/** A charge without usage is an attempt that was lost in a crash. This also brings `facts` up to date. */
function chargesIn({ events, timeMs }: Commit, facts: SessionFacts): Charge[] {
  const chargesOf = (purpose: string, attempts: readonly Attempt[]) => {
    const origin = CallOrigin.create({ purpose, agent: facts.info?.agent, ...facts.caller, ...facts.decision });
    const billed = attempts.filter(({ usage, outcome }) => usage || outcome === "lost");
    return billed.map((attempt) => chargeOf(origin, timeMs, attempt));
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
