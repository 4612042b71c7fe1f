import type { CallerTools } from "@turnpike/contracts/caller_tool";
import { Role } from "@turnpike/contracts/message";
import { SessionState } from "@turnpike/contracts/state";
import type { TurnOptions } from "@turnpike/contracts/turn_options";
import { type Bus, SessionStore as GenericStore, type SessionType, type StoredSession } from "@turnpike/event-store";
import { bytesOfMessage, evolve, initialState, skipLostCommit } from "@turnpike/session";

export type HostedSession = StoredSession<SessionState>;

const HOSTED_SESSION: SessionType<SessionState> = {
  initialState,
  evolve,
  skipLostCommit,
  snapshot: { name: "hosted", version: 6, codec: SessionState, everyCommits: 24 },
  // Most sessions are never used again, so without an expiry the cache would grow for hours under a light load.
  cache: { maxSize: 64 * 1024 * 1024, sizeCalculation: bytesInMemory, ttl: 600_000, ttlAutopurge: true },
};

export class HostedSessionStore extends GenericStore<SessionState> {
  constructor(bus: Pick<Bus, "log" | "snapshots">, onError: (error: unknown) => void) {
    super(bus, HOSTED_SESSION, onError);
  }
}

/**
 * Estimates a session's memory. Where the last request's size is known, it is used instead of measuring the context.
 */
function bytesInMemory({ state }: HostedSession): number {
  const { recent, context, anchor, turn, hidden, queue, labels } = state;
  const measure = () => context.reduce((bytes, { message }) => bytes + bytesOfMessage(message), 0);
  let bytes =
    2000 + 150 * recent.length + 500 * context.length + (anchor && !turn && !hidden ? anchor.bytes : measure());
  // A turn can wait for hours, with all that its caller and the callers behind it have sent.
  if (turn) bytes += bytesAsked(turn.options, turn.callerTools);
  for (const { parts, options, tools } of queue) {
    bytes += bytesOfMessage({ role: Role.USER, parts }) + bytesAsked(options, tools ? [tools] : []);
  }
  for (const { patch } of state.hookEdits) bytes += 200 + patch.length;
  return bytes + (labels ? JSON.stringify(labels).length : 0);
}

function bytesAsked(options: TurnOptions | undefined, declared: readonly CallerTools[]): number {
  const ofOptions = options ? options.instructions.length + options.schema.length : 0;
  const tools = declared.flatMap(({ tools }) => tools);
  return tools.reduce(
    (bytes, { description, parameters }) => bytes + description.length + parameters.length,
    ofOptions,
  );
}
