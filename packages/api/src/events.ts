import type { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { formatCursor, parseCursor } from "@turnpike/hosted-sessions";
import { followTenant } from "@turnpike/log";
import type { Handlers } from "@turnpike/service";
import type { ApiContext } from "./context.ts";

export function eventHandlers({ context: { bus } }: ApiContext): Handlers<typeof EventServiceDefinition> {
  return {
    async *follow(request, { caller, signal }) {
      const { generation } = bus.log;
      const after =
        request.cursor === "now" ? await bus.log.lastSequence() : parseCursor(generation, request.cursor).after;
      if (request.cursor === "now") {
        yield { cursor: formatCursor(generation, { after, start: 0 }), sessionId: "", timeMs: 0, events: [] };
      }
      for await (const { sequence, commit } of followTenant(bus, caller.tenant, after, signal)) {
        const events = commit.events.filter(
          ({ kind }) => kind?.$case !== "leaseTaken" && kind?.$case !== "leaseReleased",
        );
        const cursor = formatCursor(generation, { after: sequence, start: 0 });
        if (events.length > 0) yield { cursor, sessionId: commit.sessionId, timeMs: commit.timeMs, events };
      }
    },
  };
}
