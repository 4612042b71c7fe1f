import { setTimeout as sleep } from "node:timers/promises";
import { Erased } from "@turnpike/contracts/erasure";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Inbound } from "@turnpike/contracts/inbound";
import type { SessionState } from "@turnpike/contracts/state";
import { store } from "@turnpike/hosted-sessions";
import { type Address, addressKey, type Bus, type Removal, type StoredCommit, shred, withRoom } from "@turnpike/log";
import { ERASE_TOOL_DATA, type ServiceContext } from "@turnpike/service";
import { evolve, initialState } from "@turnpike/session";
import { gatewaySessionOf, Tasks } from "@turnpike/tasks";

const PATIENCE_MS = 15_000;
const LOOK_AGAIN_MS = 50;

interface Idle {
  readonly commits: readonly StoredCommit[];
  readonly state: SessionState;
}

interface EraseOptions {
  readonly removal: Removal;
  /** Leaves the session alone unless it is idle, with this as its newest commit. */
  readonly ifHead?: number;
  /** Listing reads every blob's name, so many erasures share one list. */
  readonly blobNames?: ReadonlyMap<string, readonly string[]>;
}

/**
 * Removes a session and its tasks, and leaves a tombstone. The tombstone stays, so that an append from a replica
 * which still has the old state conflicts. The commits go last: while any is left, erasing again finishes the job.
 */
export async function eraseSession(context: ServiceContext, address: Address, options: EraseOptions): Promise<Erased> {
  const { bus } = context;
  const { ifHead, removal } = options;
  const erased = Erased.create();
  const giveUpAt = Date.now() + PATIENCE_MS;
  for (;;) {
    const session = ifHead ? await idleSession(bus, address) : await stopped(context, address, giveUpAt);
    const head = session?.commits.at(-1);
    if (!session || !head || (ifHead && head.sequence !== ifHead)) return erased;

    for (const sessionId of await new Tasks(context).childrenOf(address, session.commits)) {
      const child = await eraseSession(context, { ...address, sessionId }, { ...options, ifHead: undefined });
      add(erased, { ...child, tasks: 1 });
    }
    if (session.state.task?.outside) {
      // An outside agent writes to its workspace and to the gateway until tool-executor has ended it.
      while (Date.now() < giveUpAt && (await bus.tools.peek(address, 0))) await sleep(LOOK_AGAIN_MS);
      const calls = { ...address, sessionId: gatewaySessionOf(address.sessionId) };
      add(erased, await eraseSession(context, calls, { ...options, ifHead: undefined }));
    }
    if (head.commit.inbox) {
      const request = { ...address, sharesMemories: sharesMemories(session) };
      add(erased, await bus.procedures.call(ERASE_TOOL_DATA, request));
    }
    // What is stored after these looks belongs to the session that may follow the tombstone.
    const blobs = (options.blobNames ?? (await bus.blobs.names())).get(addressKey(address)) ?? [];
    const queues = [bus.tools, bus.compactions, bus.outbox];
    const newest = await Promise.all(queues.map((queue) => queue.newest(address)));
    // A task that was stopped reports to its parent, which then has to be stopped again.
    if (await bus.inbox.peek(address, 0)) continue;
    const { lastEpoch, lastApproval, chat } = session.state;
    const value = { lastEpoch, lastApproval, lastReply: chat?.lastReply ?? 0, shredded: removal === shred };
    const tombstone = await withRoom(bus.nats, () => bus.log.appendTombstone(head, value));
    if (!tombstone) continue;

    bus.live.nudge("gateways", { ...address, cancelled: [] });
    await Promise.all(queues.map((queue, at) => queue.shred(address, newest[at] ?? 0)));
    await bus.snapshots.remove(address, removal);
    for (const name of blobs) if (await bus.blobs.remove(address, name, removal)) erased.blobs++;
    erased.commits += await bus.log.remove(address, tombstone, removal);
    return erased;
  }
}

/** Stops whatever the session is doing, so that each of its messages has its outcome first. */
async function stopped(context: ServiceContext, address: Address, giveUpAt: number): Promise<Idle> {
  const { bus } = context;
  while (Date.now() < giveUpAt) {
    const session = await idleSession(bus, address);
    if (session) return session;
    const action = { $case: "stop", value: { graceful: false } } as const;
    await store(context, { address }, Inbound.create({ id: `erase-${crypto.randomUUID()}`, action }));
    while (Date.now() < giveUpAt && (await bus.inbox.peek(address, 0))) await sleep(LOOK_AGAIN_MS);
  }
  const message = `Session ${address.sessionId} did not come to rest, and was not erased. Check that a turn-runner is running and that nothing keeps writing to it.`;
  throw new TurnpikeError("unavailable", "session_busy", message);
}

/** An item is acked only when it owes nothing, so with an empty inbox the log says all that is going on. */
async function idleSession(bus: Bus, address: Address): Promise<Idle | undefined> {
  if (await bus.inbox.peek(address, 0)) return undefined;
  const commits = await bus.log.since(address, 0);
  const events = commits.flatMap(({ commit }) => (commit.gateway ? [] : commit.events));
  const state = events.reduce(evolve, initialState);
  return state.turn ? undefined : { commits, state };
}

function sharesMemories({ commits, state }: Idle): boolean {
  const saves = ({ commit }: StoredCommit) =>
    commit.events
      .flatMap(({ kind }) => (kind?.$case === "nodeAdded" ? (kind.value.message?.parts ?? []) : []))
      .some(({ kind }) => kind?.$case === "toolCall" && kind.value.name === "memory_save");
  return Boolean(state.info?.conversation?.threadId) && commits.some(saves);
}

function add(sum: Erased, more: Erased): Erased {
  for (const key of ["commits", "blobs", "memories", "tasks"] as const) sum[key] += more[key];
  return sum;
}
