import type { ToolErasure } from "@turnpike/contracts/erasure";
import type { Memory } from "@turnpike/contracts/memory";
import type { Bus } from "@turnpike/event-store";
import { scan, shred } from "@turnpike/nats";
import { userAudience } from "./audience.ts";
import { leaveLatestSession } from "./latest-session.ts";
import { lastMemorySequence, memoryIn, STREAM, subjectOf, subjectsOfTenant } from "./stream.ts";

export interface MemoryOwner {
  readonly tenant: string;
  readonly user: string;
  /** The sessions that are the user's alone. A memory of format 1 names only the session that saved it. */
  readonly sessionIds?: readonly string[];
}

const DAY_MS = 86_400_000;

/**
 * Securely erases the memories that go with a session, up to a sequence, and returns how many. They are those that it
 * saved, except that under retention a user's memories stay while the user has a later session, and then go with that.
 */
export async function eraseMemoriesOfSession(
  bus: Bus,
  session: ToolErasure,
  upTo: number,
  retentionDays?: number | null,
): Promise<number> {
  const { tenant, sessionId, agent = "", user, isExpired } = session;
  const erase = (subject: string, expiredUpToMs = -Infinity) => {
    const goes = (memory?: Memory) => !!memory && (memory.sessionId === sessionId || memory.timeMs <= expiredUpToMs);
    return shred(bus.nats, STREAM, subject, { upTo, only: (message) => goes(memoryIn(message)) });
  };
  const count = await erase(session.sharesMemories ? subjectsOfTenant(tenant) : subjectOf(tenant, sessionId));
  if (!user) return count;
  const audience = userAudience(tenant, agent, user, session.privateTo);
  const hasLaterSession = await leaveLatestSession(bus, session, audience);
  if (hasLaterSession && isExpired) return count;
  const keptForMs = hasLaterSession ? Infinity : (retentionDays ?? Infinity) * DAY_MS;
  return count + (await erase(subjectOf(tenant, audience), Date.now() - keptForMs));
}

/** What any agent has saved in a user's turns, group chats included, oldest first. */
export async function memoriesOfUser(bus: Bus, owner: MemoryOwner): Promise<Memory[]> {
  return (await findOwned(bus, owner)).map(({ memory }) => memory);
}

/** Securely erases what `memoriesOfUser` lists, and returns how many memories there were. It may be run again. */
export async function eraseMemoriesOfUser(bus: Bus, owner: MemoryOwner): Promise<number> {
  const found = await findOwned(bus, owner);
  for (const { subject, sequence } of found) {
    await shred(bus.nats, STREAM, subject, { after: sequence - 1, upTo: sequence });
  }
  return found.length;
}

/** Reads all of the tenant's memories, because a user's may be with any agent, past or present, and in any group. */
async function findOwned(bus: Bus, { tenant, user, sessionIds }: MemoryOwner) {
  const sessions = new Set(sessionIds);
  const found: { memory: Memory; subject: string; sequence: number }[] = [];
  const upTo = await lastMemorySequence(bus);
  for await (const message of scan(bus.nats, STREAM, 0, upTo, { subjects: subjectsOfTenant(tenant) })) {
    const memory = memoryIn(message);
    if (!memory || !(memory.user ? memory.user === user : sessions.has(memory.sessionId))) continue;
    found.push({ memory, subject: message.subject, sequence: message.sequence });
  }
  return found;
}
