import type { ErasedContents, ErasedSession, ErasureJob } from "@turnpike/contracts/erasure";
import { userIn } from "@turnpike/contracts/origin";
import { eraseCases } from "@turnpike/evals/erase";
import {
  type Bus,
  countIn,
  eraseShadows,
  indexKeysIn,
  keepUserName,
  lastSequenceIn,
  type StoredCommit,
} from "@turnpike/event-store";
import { type Address, addressKey, purge, type Removal, shred, withReservedSpace } from "@turnpike/nats";
import { ERASE_TOOL_DATA, faultPoint, type ServiceContext, tombstoneIn, tombstonesAfter } from "@turnpike/service-kit";
import { gatewaySessionOf, Tasks } from "@turnpike/tasks";
import { readSession, SessionStopper, type SessionWithCommits } from "./stop.ts";

/**
 * Removes a session and its tasks, and leaves a tombstone. The tombstone stays, so that an append from a replica which
 * still has the old state conflicts. This function can be run again after a crash at any line, because the tombstone
 * lists what is left to remove. What a new session of the same name has stored since then is not on that list.
 */
export async function eraseSession(
  context: ServiceContext,
  address: Address,
  job: ErasureJob,
  signal: AbortSignal,
): Promise<void> {
  const { bus } = context;
  const stopper = new SessionStopper(bus, signal);
  const finish = (tombstone: StoredCommit) => removeContents(context, tombstone, job.shred, signal);
  for (;;) {
    signal.throwIfAborted();
    const session = await readSession(bus, address);
    // Another replica may finish this job at any time, and a new session may then begin under the same name. Looking
    // for the tombstone after the read ensures that `session` is the old one. A later tombstone makes our append fail.
    const done = await tombstoneFor(bus, address, job);
    if (done) return finish(done);
    const [first, head] = [session.commits[0], session.commits.at(-1)];
    // An earlier erasure may be unfinished, and its tombstone is about to be removed.
    if (first && tombstoneIn(first.commit)) await finish(first);
    if (job.onlyIfIdle && (!session.isIdle || head?.sequence !== job.head)) return;
    if (!session.isIdle) {
      await stopper.stop(address);
      continue;
    }
    if (!head) return;

    await stopper.externalAgentEnded(address, session);
    const contents = await prepare(context, address, session, stopper, job);
    if (!job.shred) await keepUserNames(bus, address, session);
    await removeFromIndex(bus, address, session, job.shred ? shred : purge);
    // A task that was stopped reports to its parent, which then has to be stopped again.
    if (await bus.inbox.peek(address, 0)) continue;
    // If the log has moved on, the timers may belong to a new session of the same name. However long this process
    // pauses after the check, such a session's timers come after the sequence that is read before it.
    const timerKey = { tenant: address.tenant, id: address.sessionId };
    const newestTimer = await bus.timers.newest(timerKey);
    if ((await lastSequenceIn(bus.nats, addressKey(address))) !== head.sequence) continue;
    // Retention spares a session that gets a commit before its tombstone, so such a session must keep its timers.
    if (!job.onlyIfIdle) await bus.timers.cancelAll(timerKey, newestTimer);
    const { lastEpoch, lastApproval, chat, info } = session.state;
    const value = {
      lastEpoch,
      lastApproval,
      lastReply: chat?.lastReply ?? 0,
      shredded: job.shred,
      contents,
      owner: info?.owner,
    };
    faultPoint("erasure.before-tombstone");
    const sequence = await withReservedSpace(bus.nats, () => bus.log.appendTombstone(head, value));
    // Another commit was appended first, so the session has to be read again.
    if (!sequence) continue;
    faultPoint("erasure.after-tombstone");
    return finish(await bus.log.at(sequence));
  }
}

/** Finds a tombstone that was appended after the job was made, and that does what the job asks. */
async function tombstoneFor(bus: Bus, address: Address, job: ErasureJob): Promise<StoredCommit | undefined> {
  for await (const stored of tombstonesAfter(bus, address, job.head)) {
    if (!job.shred || tombstoneIn(stored.commit)?.shredded) return stored;
  }
  return undefined;
}

/**
 * Stops the session's tasks, and lists what is to be removed after the tombstone. The workspace and the memories are
 * removed now, because after the tombstone they could be those of a new session of the same name.
 */
async function prepare(
  context: ServiceContext,
  address: Address,
  session: SessionWithCommits,
  stopper: SessionStopper,
  job: ErasureJob,
): Promise<ErasedContents> {
  const { bus } = context;
  const dependents: ErasedSession[] = [];
  for (const sessionId of await new Tasks(context).childrenOf(address, session.commits)) {
    const { commits } = await stopper.stopUntilIdle({ ...address, sessionId });
    dependents.push({ sessionId, head: commits.at(-1)?.sequence ?? 0, isTask: true });
  }
  if (session.state.task?.outside) {
    const sessionId = gatewaySessionOf(address.sessionId);
    const head = await lastSequenceIn(bus.nats, addressKey({ ...address, sessionId }));
    dependents.push({ sessionId, head, isTask: false });
  }
  const newest = session.commits.at(-1);
  const { info, labels } = session.state;
  const { memories = 0 } = newest?.commit.inbox
    ? await bus.rpc.call(ERASE_TOOL_DATA, {
        ...address,
        head: newest.sequence,
        sharesMemories: sharesMemories(session),
        agent: info?.agent,
        user: info?.conversation?.channel === "api" ? labels?.user : undefined,
        privateTo: labels?.privateTo,
        isExpired: job.onlyIfIdle,
      })
    : {};
  const [commits, blobs, newestItems] = await Promise.all([
    countIn(bus.nats, addressKey(address)),
    bus.blobs.inventory(address),
    Promise.all(queuesOf(bus).map(async (queue) => [queue.name, await queue.newest(address)] as const)),
  ]);
  const lastItems = Object.fromEntries(newestItems.filter(([, sequence]) => sequence > 0));
  return { commits, blobs: blobs.count, memories, dependents, lastBlob: blobs.lastSequence, lastItems };
}

/** Retention leaves a session's spending in the ledger, so usage must still be able to say whose that was. */
async function keepUserNames(bus: Bus, { tenant }: Address, { commits, state }: SessionWithCommits): Promise<void> {
  const channel = state.info?.conversation?.channel ?? "";
  // Somebody who was only overheard has spent nothing.
  const events = commits
    .flatMap(({ commit }) => commit.events)
    .filter(({ kind }) => kind?.$case !== "messageOverheard");
  for (const user of new Set(events.map(({ kind }) => userIn(kind, channel)))) {
    if (user) await withReservedSpace(bus.nats, () => keepUserName(bus, tenant, user));
  }
}

/** Removes the session from the history index. Only its commits say under which keys it is listed. */
async function removeFromIndex(bus: Bus, address: Address, { commits }: SessionWithCommits, removal: Removal) {
  for (const digest of indexKeysIn(commits.flatMap(({ commit }) => commit.events))) {
    await bus.histories.remove(address, digest, removal);
  }
}

/**
 * Removes what a tombstone lists. The commits go last, so none of that is left once no commit is before the tombstone.
 * Shadows come after them, because whoever writes those learns of the erasure from their absence.
 */
async function removeContents(
  context: ServiceContext,
  { sequence, commit }: StoredCommit,
  mustShred: boolean,
  signal: AbortSignal,
): Promise<void> {
  const { bus } = context;
  const address = { tenant: commit.tenant, sessionId: commit.sessionId };
  const { contents, shredded } = tombstoneIn(commit) ?? {};
  const removal = shredded || mustShred ? shred : purge;
  const isUnfinished = await bus.log.hasBefore(address, sequence);
  if (isUnfinished) {
    for (const audience of ["gateways", "converters"] as const)
      bus.live.notify(audience, { ...address, cancelled: [] });
    await Promise.all(queuesOf(bus).map((queue) => queue.shred(address, contents?.lastItems[queue.name] ?? 0)));
  }
  // A backup that was taken during the erasure restores the tasks, but not the commits below this tombstone.
  // So a job that shreds visits the tasks even if this erasure looks complete.
  for (const { sessionId, head } of isUnfinished || mustShred ? (contents?.dependents ?? []) : []) {
    const job = { head, shred: removal === shred, onlyIfIdle: false };
    await eraseSession(context, { ...address, sessionId }, job, signal);
  }
  if (isUnfinished) {
    await eraseCases(bus.nats, address, removal);
    await bus.snapshots.remove(address, removal);
    await bus.blobs.removeAll(address, contents?.lastBlob ?? 0, removal);
    faultPoint("erasure.after-blobs");
    await bus.log.remove(address, sequence, removal);
  }
  faultPoint("erasure.before-shadows");
  await eraseShadows(bus, address, sequence, removal);
}

/** The queues whose items hold a session's text. Its inbox is empty by the time of its tombstone. */
function queuesOf({ tools, compactions, outbox, downloads }: Bus) {
  return [tools, compactions, outbox, downloads];
}

function sharesMemories({ commits, state }: SessionWithCommits): boolean {
  const saves = ({ commit }: StoredCommit) =>
    commit.events
      .flatMap(({ kind }) => (kind?.$case === "nodeAdded" ? (kind.value.message?.parts ?? []) : []))
      .some(({ kind }) => kind?.$case === "toolCall" && kind.value.name === "memory_save");
  return Boolean(state.info?.conversation?.threadId) && commits.some(saves);
}
