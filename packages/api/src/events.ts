import type { Commit, Event } from "@turnpike/contracts/event";
import type { EventServiceDefinition, SessionEvents } from "@turnpike/contracts/event_service";
import { type Bus, Follows, ownerOf } from "@turnpike/event-store";
import { fitMessage, formatCursor, parseCursor, withoutRequestRecord } from "@turnpike/hosted-sessions";
import type { Handlers } from "@turnpike/service-kit";
import { confinedTo } from "@turnpike/tenancy";
import { LRUCache } from "lru-cache";
import type { ApiContext } from "./context.ts";

/** Events that only help replicas to take over a session, or to load it or its responses. They say nothing about what happened in it. */
const INTERNAL_EVENTS = new Set<NonNullable<Event["kind"]>["$case"] | undefined>([
  "leaseTaken",
  "leaseReleased",
  "requestEnded",
  "responseStored",
  "stageRestored",
  "checkpointTaken",
]);

export function eventHandlers({ context: { bus, config } }: ApiContext): Handlers<typeof EventServiceDefinition> {
  const follows = new Follows(bus, () => config().runtime.maxFollows);
  return {
    async *follow(request, { caller, signal }) {
      const { generation } = bus.log;
      const after =
        request.cursor === "now" ? await bus.log.lastSequence() : parseCursor(generation, request.cursor).after;
      using follow = await follows.open(caller.tenant, after, signal);
      if (request.cursor === "now") {
        yield { cursor: formatCursor(generation, { after, start: 0 }), sessionId: "", timeMs: 0, events: [] };
      }
      const isOwn = confinedTo(caller) === undefined ? undefined : ownCommits(bus, caller.key);
      for await (const { sequence, commit } of follow.commits) {
        if (isOwn && !(await isOwn(commit))) continue;
        const events = commit.events.filter(({ kind }) => !INTERNAL_EVENTS.has(kind?.$case)).map(withoutRequestRecord);
        const cursor = formatCursor(generation, { after: sequence, start: 0 });
        const message: SessionEvents = { cursor, sessionId: commit.sessionId, timeMs: commit.timeMs, events };
        if (events.length > 0) yield fitMessage(message);
      }
    },
  };
}

/** Returns a function that says of each commit of one follow, in order, whether its session is the owner's. */
function ownCommits(bus: Bus, owner: string): (commit: Commit) => Promise<boolean> {
  const seen = new LRUCache<string, boolean>({ max: 1000 });
  return async ({ tenant, sessionId, events }) => {
    const first = events[0]?.kind;
    let isOwn = seen.get(sessionId);
    if (first?.$case === "sessionErased") {
      // The id may pass to another owner now.
      seen.delete(sessionId);
      return isOwn ?? first.value.owner === owner;
    }
    if (!first) return false;
    if (first.$case === "sessionCreated")
      isOwn = first.value.owner === undefined ? undefined : first.value.owner === owner;
    isOwn ??= (await ownerOf(bus, { tenant, sessionId })) === owner;
    seen.set(sessionId, isOwn);
    return isOwn;
  };
}
