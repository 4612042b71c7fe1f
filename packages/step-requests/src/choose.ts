// Finds the step and the attempt that a caller asks for.
import type { Attempt, Candidate } from "@turnpike/contracts/attempt";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { RequestRecord, SentRequest } from "@turnpike/contracts/request_record";
import type { GetStepRequestRequest } from "@turnpike/contracts/step_request";
import type { Address } from "@turnpike/nats";

/** What the steps of hosted sessions and of gateway sessions have in common. */
export interface LoggedStep {
  /** Its epoch. */
  readonly number: number;
  readonly turn: number;
  readonly timeMs: number;
  /** Whether its attempts are in the log. */
  hasEnded: boolean;
  attempts: readonly Attempt[];
  /** Absent if the step sent nothing, lost its runner, or was stored by the gateway or by a release that recorded none. */
  record: RequestRecord | undefined;
  /** The assistant node that it wrote, if any. */
  nodeId: string;
}

/** One attempt of a step that was not skipped. */
export interface ChosenAttempt {
  /** Counts from 1. */
  readonly number: number;
  readonly candidate: Candidate;
  readonly sent: SentRequest | undefined;
}

/** @param visitSteps Passes on the session's steps, oldest first. */
export async function findStep<Step extends LoggedStep>(
  address: Address,
  { step: number, nodeId }: Pick<GetStepRequestRequest, "step" | "nodeId">,
  visitSteps: (visit: (step: Step) => void) => Promise<void>,
): Promise<Step> {
  if (number && nodeId) throw new TurnpikeError("invalid", "invalid_request", "Give a step or a node, not both.");
  let found: Step | undefined;
  let newest = 0;
  await visitSteps((step) => {
    newest = step.number;
    if (nodeId ? step.nodeId === nodeId : number ? step.number === number : step.hasEnded) found = step;
  });
  if (found) return found;
  const session = `session ${address.sessionId}`;
  const message = nodeId
    ? `No step of ${session} wrote a node ${JSON.stringify(nodeId.slice(0, 80))}. Give an assistant node that was not imported.`
    : number && newest
      ? `There is no step ${number} in ${session}, whose newest is ${newest}. Summaries, checks and side questions take numbers too, but are not steps.`
      : `No step of ${session} has ended yet.`;
  throw new TurnpikeError("not_found", "unknown_step", message);
}

export function chooseAttempt({ number: step, hasEnded, attempts, record }: LoggedStep, asked: number): ChosenAttempt {
  if (!hasEnded) {
    const message = `Step ${step} has not reported its attempts. It is still running, or it was stopped and its runner died.`;
    throw new TurnpikeError("conflict", "step_running", message);
  }
  if (asked > attempts.length) {
    const message = `There is no attempt ${asked}: step ${step} made ${attempts.length}.`;
    throw new TurnpikeError("not_found", "unknown_attempt", message);
  }
  const made = attempts.filter(({ outcome }) => outcome !== "skipped");
  const attempt = asked ? attempts[asked - 1] : (made.at(-1) ?? attempts.at(-1));
  if (!attempt?.candidate || attempt.outcome === "skipped") {
    const message = attempt
      ? `Attempt ${attempts.indexOf(attempt) + 1} of step ${step} sent nothing, because its model was skipped: ${attempt.detail}.`
      : `Step ${step} sent nothing: it was refused or stopped before any model was called.`;
    throw new TurnpikeError("not_found", "nothing_sent", message);
  }
  return {
    number: attempts.indexOf(attempt) + 1,
    candidate: attempt.candidate,
    sent: record?.sent[made.indexOf(attempt)],
  };
}
