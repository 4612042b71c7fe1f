import { erasePairingsOfUsers } from "@turnpike/chat";
import { TurnpikeError } from "@turnpike/contracts/error";
import { SharedSessions, UserErased } from "@turnpike/contracts/user_service";
import { eraseCases } from "@turnpike/evals/erase";
import { type Bus, eraseUserName, lastSequenceIn, userDigest } from "@turnpike/event-store";
import { addressKey, shred } from "@turnpike/nats";
import type { EndUser } from "@turnpike/projections";
import { type ApiCall, faultPoint, queueErasures, tombstoneIn, tombstonesAfter } from "@turnpike/service-kit";
import { eraseMemoriesOfUser } from "@turnpike/tools";
import { actorOf } from "../audit.ts";
import type { ApiContext } from "../context.ts";
import { erasureEnded, leftInPostgres, type QueuedErasure } from "../erase.ts";
import { sessionsOf, waitingMessagesOf } from "./find.ts";

/** The most shared sessions that a refusal names. */
const NAMED_SESSIONS = 10;

interface Found {
  /** The sequence of a commit of the session. A later tombstone ends it, and what follows that is somebody else's. */
  readonly head: number;
  readonly isShared: boolean;
}

/**
 * Queues an erasure for each session that a user has a part in, removes what is held outside sessions, and waits. A job
 * outlives this call. What has no job yet can still be found, so calling again finishes a call that was cut short.
 */
export async function eraseUser(
  api: ApiContext,
  user: EndUser & { readonly digest: string },
  shared: SharedSessions,
  { caller, signal }: ApiCall,
): Promise<UserErased> {
  const { bus } = api.context;
  const { tenant, names, digest } = user;
  const report = UserErased.create({ pseudonym: `#${digest}` });
  const entry = { tenant, actor: actorOf(caller), action: "user erase", target: report.pseudonym };

  async function eraseAll(found: ReadonlyMap<string, Found>): Promise<void> {
    const jobs = [...found].map(([sessionId, { head }]) => ({
      sessionId,
      head,
      shred: true,
      onlyIfIdle: false,
      userDigest: digest,
    }));
    const sequences = await queueErasures(bus, entry, jobs);
    faultPoint("user-erasure.after-queueing");
    // These have no job, so they go before the wait, which may fail.
    report.pairings += await erasePairingsOfUsers(bus, tenant, names);
    for (const user of names) report.importedCases += await eraseCases(bus.nats, { tenant, user }, shred);
    await eraseMemories();
    for (const [at, { sessionId, head }] of jobs.entries()) {
      const address = { tenant, sessionId };
      await erasureEnded(bus, { address, head, job: sequences[at] ?? 0 }, signal);
      const { value: tombstone } = await tombstonesAfter(bus, address, head).next();
      const contents = tombstone && tombstoneIn(tombstone.commit)?.contents;
      report.sessions++;
      if (found.get(sessionId)?.isShared) report.sharedSessions++;
      report.blobs += contents?.blobs ?? 0;
      report.memories += contents?.memories ?? 0;
    }
  }

  async function eraseMemories(): Promise<void> {
    for (const name of names) report.memories += await eraseMemoriesOfUser(bus, { tenant, user: name });
  }

  async function sessionsToErase(): Promise<ReadonlyMap<string, Found>> {
    const found = await findSessions(api, user);
    if (shared === SharedSessions.ERASE) return found;
    const sharedIds = [...found].flatMap(([id, { isShared }]) => (isShared ? [id] : []));
    if (sharedIds.length > 0 && shared !== SharedSessions.KEEP) throw choiceNeeded(sharedIds);
    for (const id of sharedIds) found.delete(id);
    report.keptSessions = sharedIds.length;
    return found;
  }

  await eraseAll(await sessionsToErase());
  // A turn that was running may have started a task or saved a memory before it stopped.
  const late = await sessionsToErase();
  if (late.size > 0) await eraseAll(late);
  await eraseMemories();
  for await (const erasure of unfinishedErasures(bus, user)) await erasureEnded(bus, erasure, signal);
  // This is last, because retention may have been keeping a name while its session was being erased.
  for (const name of names) await eraseUserName(bus, tenant, name);
  return { ...report, ...(await leftInPostgres(api, tenant)) };
}

async function findSessions(api: ApiContext, user: EndUser): Promise<Map<string, Found>> {
  const found = new Map<string, Found>();
  for await (const { address, isShared } of waitingMessagesOf(api, user)) {
    found.set(address.sessionId, { head: await lastSequenceIn(api.context.bus.nats, addressKey(address)), isShared });
  }
  for await (const { session, sequence, isShared } of sessionsOf(api, user))
    found.set(session.id, { head: sequence, isShared });
  return found;
}

function choiceNeeded(ids: readonly string[]): TurnpikeError {
  const more = ids.length > NAMED_SESSIONS ? ` and ${ids.length - NAMED_SESSIONS} more` : "";
  const message =
    `The user has not been erased, because they share sessions with others: ${ids.slice(0, NAMED_SESSIONS).join(", ")}${more}. ` +
    "A session can only be erased whole. Give `--shared erase` to erase these too, with the others' messages, or " +
    "`--shared keep` to leave them, with the user's. In the API, that is `shared_sessions`.";
  return new TurnpikeError("conflict", "shared_sessions", message);
}

/** The jobs of earlier calls. A session cannot be found once it has its tombstone, though its text is still stored. */
async function* unfinishedErasures(bus: Bus, { tenant, names }: EndUser): AsyncGenerator<QueuedErasure> {
  const digests = names.map((name) => userDigest(tenant, name));
  for await (const { address, sequence, value } of bus.erasures.itemsOf(tenant)) {
    if (digests.includes(value.userDigest ?? "")) yield { address, head: value.head, job: sequence };
  }
}
