import type { Failure } from "@turnpike/contracts/attempt";
import type { SessionState } from "@turnpike/contracts/state";
import type { Labels } from "@turnpike/contracts/turn_options";
import type { Recorder } from "../recorder.ts";

export const MAX_TAGS = 64;

/** Why a session cannot take a message's user and tags, if it cannot. */
export function labelsRefusal({ labels }: SessionState, given: Labels | undefined): Failure | undefined {
  if (!labels || !given) return undefined;
  // The history, files and memory of a session are its user's, so a second user must not reach them.
  if (labels.user && given.user && labels.user !== given.user) {
    return {
      code: "user_mismatch",
      message: "This session belongs to another user. Give each user their own session.",
    };
  }
  if (Object.keys({ ...labels.tags, ...given.tags }).length > MAX_TAGS) {
    return { code: "too_many_tags", message: `With this message's tags, the session would have over ${MAX_TAGS}.` };
  }
  return undefined;
}

/**
 * Adds a message's user and tags to the session. Nothing is recorded if the session already has them. `confinedSender` is
 * the sender's name if it reaches only its own sessions, so that it cannot name another caller's user and read their memories.
 */
export function recordLabels(recorder: Recorder, given: Labels | undefined, confinedSender?: string): void {
  if (!given || labelsRefusal(recorder.state, given)) return;
  const { user = "", tags = {} } = recorder.state.labels ?? {};
  const isKnown = ([name, value]: [string, string]) => tags[name] === value;
  if ((user || !given.user) && Object.entries(given.tags).every(isKnown)) return;
  const { info, labels } = recorder.state;
  const privateTo = user ? labels?.privateTo : given.user && (info?.isPrivate ? info.owner : confinedSender);
  const merged = { user: user || given.user, tags: { ...tags, ...given.tags } };
  recorder.record("sessionLabelled", privateTo ? { ...merged, privateTo } : merged);
}
