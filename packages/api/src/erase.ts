import { Backoff } from "@turnpike/concurrency";
import { Erased, type EraseRequest } from "@turnpike/contracts/erasure";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type Bus, countIn, lastSequenceIn } from "@turnpike/event-store";
import { unknownSession } from "@turnpike/hosted-sessions";
import { type Address, addressKey } from "@turnpike/nats";
import { type ApiCall, queueErasures, tombstoneIn, tombstonesAfter } from "@turnpike/service-kit";
import { existingTenant } from "./administered-tenant.ts";
import { actorOf } from "./audit.ts";
import type { ApiContext } from "./context.ts";

/** A long session takes long to overwrite, so the caller waits while its data is being removed, up to a limit. */
const STALL_MS = 20_000;
const LONGEST_WAIT_MS = 600_000;
const PROGRESS_INTERVAL_MS = 1000;
const POLLING = { initialDelayMs: 20, maxDelayMs: 250 };

/** Queues the erasure for the compaction service, and waits for it. The job goes on even if the call is cancelled. */
export async function erase(api: ApiContext, request: EraseRequest, { caller, signal }: ApiCall): Promise<Erased> {
  const { bus } = api.context;
  const { sessionId } = request;
  const address = { tenant: await existingTenant(api, caller, request.tenant), sessionId };
  const hasInput = (await bus.inbox.peek(address, 0)) !== undefined;
  // A session that has only a tombstone is accepted, so that the caller can ask again whether the bytes have gone.
  const head = await lastSequenceIn(bus.nats, addressKey(address));
  if (!hasInput && head === 0) throw unknownSession(sessionId);
  const entry = { tenant: address.tenant, actor: actorOf(caller), action: "session erase", target: sessionId };
  const [job = 0] = await queueErasures(bus, entry, [{ sessionId, head, shred: true, onlyIfIdle: false }]);
  await erasureEnded(bus, { address, head, job }, signal);
  const report = (await removedFrom(bus, address, head)) ?? Erased.create();
  return { ...report, ...(await leftInPostgres(api, address.tenant)) };
}

export interface QueuedErasure {
  readonly address: Address;
  /** As in the job. */
  readonly head: number;
  /** The job's sequence. */
  readonly job: number;
}

/** Waits for a job. It throws if the job stalls, or ends without erasing its session. */
export async function erasureEnded(
  bus: Bus,
  { address, head, job }: QueuedErasure,
  signal: AbortSignal,
): Promise<void> {
  await jobEnded(bus, address, head, job, signal);
  if (await hasCommitsLeft(bus, address, head)) {
    const message = `The erasure of session ${address.sessionId} ended without erasing it. Read compaction's log, and try again.`;
    throw new TurnpikeError("internal", "erasure_failed", message);
  }
}

/** Waits a while for a tenant's erased rows to leave Postgres, and says what is still there. */
export async function leftInPostgres(
  { projections }: ApiContext,
  tenant: string,
): Promise<Pick<Erased, "rowsPending" | "bytesPending">> {
  const [purged] = await Promise.allSettled([projections.purged({ tenant })]);
  if (purged.status === "rejected") return { rowsPending: true, bytesPending: true };
  return { rowsPending: false, bytesPending: !purged.value };
}

async function jobEnded(bus: Bus, address: Address, head: number, job: number, signal: AbortSignal): Promise<void> {
  const backoff = new Backoff(POLLING);
  const startedAt = performance.now();
  let counted = { remaining: Infinity, at: -Infinity };
  let progressAt = startedAt;
  while ((await bus.erasures.peek(address, job - 1))?.sequence === job) {
    const now = performance.now();
    if (now - counted.at >= PROGRESS_INTERVAL_MS) {
      const remaining = await countRemaining(bus, address, head);
      if (remaining < counted.remaining) progressAt = now;
      counted = { remaining, at: now };
    }
    if (now - progressAt > STALL_MS || now - startedAt > LONGEST_WAIT_MS) {
      const message =
        `The erasure of session ${address.sessionId} has not finished yet. It is stored, and goes on by itself. ` +
        "If this lasts, check that compaction, turn-runner and tool-executor are running, and read compaction's log.";
      throw new TurnpikeError("unavailable", "erasure_pending", message);
    }
    await backoff.wait(signal);
    signal.throwIfAborted();
  }
}

/**
 * Whether the job has ended without finishing, as when it is given up. An erasure removes the commits before its
 * tombstone last. A session that had only an inbox item may have no commits, and then it gets no tombstone either.
 */
async function hasCommitsLeft(bus: Bus, address: Address, head: number): Promise<boolean> {
  const tombstone = await tombstonesAfter(bus, address, head).next();
  return bus.log.hasBefore(address, tombstone.done ? Infinity : tombstone.value.sequence);
}

/** Counts the commits and blob chunks that are still stored for a session and for the tasks that its tombstone lists. */
async function countRemaining(bus: Bus, address: Address, head: number): Promise<number> {
  let count = (await countIn(bus.nats, addressKey(address))) + (await bus.blobs.countChunks(address));
  // The head may itself be the tombstone of an earlier erasure, which this job finishes first.
  for await (const { commit } of tombstonesAfter(bus, address, Math.max(0, head - 1))) {
    for (const dependent of tombstoneIn(commit)?.contents?.dependents ?? []) {
      count += await countRemaining(bus, { ...address, sessionId: dependent.sessionId }, dependent.head);
    }
  }
  return count;
}

/** Adds up what the tombstones of a session and of its tasks list. Undefined if the session has none after `head`. */
async function removedFrom(bus: Bus, address: Address, head: number): Promise<Erased | undefined> {
  const tombstone = await tombstonesAfter(bus, address, head).next();
  if (tombstone.done) return undefined;
  const contents = tombstoneIn(tombstone.value.commit)?.contents;
  const sum = Erased.create({ commits: contents?.commits, blobs: contents?.blobs, memories: contents?.memories });
  for (const dependent of contents?.dependents ?? []) {
    const more = await removedFrom(bus, { ...address, sessionId: dependent.sessionId }, dependent.head);
    for (const key of ["commits", "blobs", "memories"] as const) sum[key] += more?.[key] ?? 0;
    if (dependent.isTask) sum.tasks++;
  }
  return sum;
}
