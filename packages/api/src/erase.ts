import { Backoff } from "@turnpike/concurrency";
import { Erased, type EraseRequest } from "@turnpike/contracts/erasure";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type Bus, LOG_STREAM, lastSequenceIn, nextIn } from "@turnpike/event-store";
import { unknownSession } from "@turnpike/hosted-sessions";
import { type Address, addressKey } from "@turnpike/nats";
import { type ApiCall, queueErasures, tombstoneIn } from "@turnpike/service-kit";
import { actorOf } from "./audit.ts";
import type { ApiContext } from "./context.ts";
import { administeredTenant } from "./keys.ts";

/** A long session takes long to overwrite, so the caller waits while commits are being removed, up to a limit. */
const STALL_MS = 20_000;
const LONGEST_WAIT_MS = 600_000;
const POLLING = { initialDelayMs: 20, maxDelayMs: 250 };

/** Queues the erasure for the compaction service, and waits for it. The job goes on whatever becomes of the call. */
export async function erase(
  { context: { bus }, projections }: ApiContext,
  request: EraseRequest,
  { caller, signal }: ApiCall,
): Promise<Erased> {
  const { sessionId } = request;
  const address = { tenant: administeredTenant(caller, request.tenant), sessionId };
  const hasInput = (await bus.inbox.peek(address, 0)) !== undefined;
  // A tombstone counts, so that the caller can ask again whether the bytes have gone.
  const head = await lastSequenceIn(bus.nats, addressKey(address));
  if (!hasInput && head === 0) throw unknownSession(sessionId);
  const entry = { tenant: address.tenant, actor: actorOf(caller), target: sessionId };
  const [job = 0] = await queueErasures(bus, entry, [{ sessionId, head, shred: true, onlyIfIdle: false }]);
  await jobEnded(bus, address, job, signal);
  const erased = await removedFrom(bus, address);
  const [purged] = await Promise.allSettled([projections.purged(address)]);
  if (purged.status === "rejected") return { ...erased, rowsPending: true, bytesPending: true };
  return { ...erased, bytesPending: !purged.value };
}

async function jobEnded({ erasures, nats }: Bus, address: Address, job: number, signal: AbortSignal): Promise<void> {
  const backoff = new Backoff(POLLING);
  const startedAt = performance.now();
  let progress = { removed: -1, at: startedAt };
  while ((await erasures.peek(address, job - 1))?.sequence === job) {
    const { state } = await nats.manager.streams.info(LOG_STREAM);
    const [removed, now] = [state.last_seq - state.messages, performance.now()];
    if (removed !== progress.removed) progress = { removed, at: now };
    if (now - progress.at > STALL_MS || now - startedAt > LONGEST_WAIT_MS) {
      const message =
        `The erasure of session ${address.sessionId} has not finished yet. It is stored, and goes on by itself. ` +
        "If this lasts, check that compaction, turn-runner and tool-executor are running, and read compaction's log.";
      throw new TurnpikeError("unavailable", "erasure_pending", message);
    }
    await backoff.wait(signal);
    signal.throwIfAborted();
  }
}

/** Adds up what the tombstones of a session and of its tasks list. After an erasure, a tombstone is the oldest commit. */
async function removedFrom(bus: Bus, address: Address): Promise<Erased> {
  const oldest = await nextIn(bus.nats, addressKey(address), 0);
  const contents = oldest && tombstoneIn(await bus.log.decode(oldest.subject, oldest))?.contents;
  const sum = Erased.create({ commits: contents?.commits, blobs: contents?.blobs, memories: contents?.memories });
  for (const { sessionId, isTask } of contents?.dependents ?? []) {
    const more = await removedFrom(bus, { ...address, sessionId });
    for (const key of ["commits", "blobs", "memories"] as const) sum[key] += more[key];
    if (isTask) sum.tasks++;
  }
  return sum;
}
