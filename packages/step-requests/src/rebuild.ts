import { beforeHeavyWork } from "@turnpike/concurrency";
import type { Candidate } from "@turnpike/contracts/attempt";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { SentRequest } from "@turnpike/contracts/request_record";
import { type GetStepRequestRequest, RequestMatch, type StepRequestHead } from "@turnpike/contracts/step_request";
import { loadMedia } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { rebuildHttp, recordCurrentTarget } from "@turnpike/providers/recorded-target";
import { hookEditsOf } from "@turnpike/session";
import { applyEdits } from "./hook-edits.ts";
import {
  cannotRebuild,
  type NeutralRequest,
  neutralRequest,
  type ReadContext,
  requireContent,
} from "./neutral-request.ts";
import { checksumOf } from "./record.ts";
import { type RecordedStep, visitSteps } from "./steps.ts";

export interface RebuiltRequest {
  readonly head: StepRequestHead;
  readonly body: string;
}

interface Reader {
  /** Whether the reader may see the config's secrets that the agent's prompt holds. */
  readonly secrets: boolean;
  readonly signal: AbortSignal;
}

/** One attempt of a step that was not skipped. */
interface ChosenAttempt {
  /** Counts from 1. */
  readonly number: number;
  readonly candidate: Candidate;
  readonly sent: SentRequest | undefined;
}

/** Builds the request of one attempt again, and says whether it is the one that was sent. */
export async function rebuildRequest(
  context: ReadContext,
  address: Address,
  asked: Omit<GetStepRequestRequest, "sessionId">,
  reader: Reader,
): Promise<RebuiltRequest> {
  const step = await findStep(context, address, asked);
  const attempt = chooseAttempt(step, asked.attempt);
  let first: RebuiltRequest | TurnpikeError | undefined;
  for (const state of [step.state, ...(step.record ? step.laterStates : [])]) {
    const rebuilt = await rebuildFrom(context, address, { ...step, state }, attempt, reader).catch((error: unknown) => {
      if (error instanceof TurnpikeError && error.code === "cannot_rebuild") return error;
      throw error;
    });
    if ("head" in rebuilt && rebuilt.head.match === RequestMatch.EXACT) return rebuilt;
    first ??= rebuilt;
  }
  if (first && "head" in first) return first;
  throw first;
}

async function findStep(
  { bus }: ReadContext,
  address: Address,
  { step: number, nodeId }: Pick<GetStepRequestRequest, "step" | "nodeId">,
): Promise<RecordedStep> {
  if (number && nodeId) throw new TurnpikeError("invalid", "invalid_request", "Give a step or a node, not both.");
  let found: RecordedStep | undefined;
  let newest = 0;
  await visitSteps(bus, address, (step) => {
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

function chooseAttempt({ number: step, hasEnded, attempts, record }: RecordedStep, asked: number): ChosenAttempt {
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

async function rebuildFrom(
  context: ReadContext,
  address: Address,
  step: RecordedStep,
  { number, candidate, sent }: ChosenAttempt,
  { secrets, signal }: Reader,
): Promise<RebuiltRequest> {
  const { bus, config } = context;
  const { record, state, attempts, started } = step;
  await beforeHeavyWork(started.promptBytes);
  const neutral = await neutralRequest(context, address, step, { secrets });
  const { request, forgotten, mayHaveBeenEdited } = neutral;
  if (mayHaveBeenEdited) {
    throw cannotRebuild(`${whyUnrecorded(step)}. Without a hook's changes, it could show what the hook had removed.`);
  }
  const edits = record ? hookEditsOf(record, state.hookEdits) : [];
  const edited = edits.length > 0 ? await applyEdits(request.messages, edits) : request.messages;
  // A hook may have copied a forgotten memory into another message, and a lost commit may have held edits.
  const isUnsafe = (forgotten > 0 && edits.length > 0) || (step.followsLostCommit && record?.keepsEdits);
  if (!edited || isUnsafe) {
    const cause = causesOf(step, neutral, 0);
    throw cannotRebuild(
      `A hook's changes can no longer be applied, and it would show what the hook had removed. ${cause}`,
    );
  }

  let lostFiles = 0;
  const messages = await loadMedia(edited, (name) =>
    bus.blobs.get(address, name).catch((error: unknown) => {
      lostFiles++;
      throw error;
    }),
  );
  const target = sent
    ? String(await requireContent(context, sent.target, "model's settings"))
    : recordCurrentTarget(candidate, config());
  if (typeof target !== "string") throw cannotRebuild(`${whyUnrecorded(step)}, and now ${target.reason}.`);
  const inputTokens = record?.inputTokens ?? request.inputTokens;
  const call = { address, signal, request: { ...request, messages, inputTokens } };
  await beforeHeavyWork(started.promptBytes);
  const http = await rebuildHttp(call, candidate, target, sent ?? { mustLimit: false, latestFilesOnly: false });
  if ("reason" in http) throw cannotRebuild(`Its model would now be skipped: ${http.reason}.`);

  const { body, ...route } = http;
  const { bytes, crc32 } = checksumOf(body);
  let verdict: Pick<StepRequestHead, "match" | "reason"> = { match: RequestMatch.EXACT, reason: "" };
  if (!sent) {
    const reason = `${whyUnrecorded(step)}. This body has today's prompt, tools and model settings, and no hook's changes.`;
    verdict = { match: RequestMatch.UNCHECKED, reason };
  } else if (sent.bytes !== bytes || sent.crc32 !== crc32) {
    const reason = `This is not the body of ${sent.bytes} bytes that was sent. ${causesOf(step, neutral, lostFiles)}`;
    verdict = { match: RequestMatch.DIFFERENT, reason };
  }
  const place = { step: step.number, turn: step.turn, timeMs: step.timeMs, attempt: number, attempts: [...attempts] };
  return { head: { ...place, ...verdict, ...route, bytes }, body: String(body) };
}

function whyUnrecorded({ attempts }: RecordedStep): string {
  return attempts.some(({ outcome }) => outcome === "lost")
    ? "The step's runner stopped before it could record what it sent, or to which model"
    : "The step was stored by a release that did not record what it sent";
}

function causesOf(
  { followsLostCommit }: RecordedStep,
  { forgotten, hidesSecret }: NeutralRequest,
  lostFiles: number,
): string {
  const causes = [
    forgotten > 0 &&
      `${forgotten === 1 ? "A memory that it recalled has" : `${forgotten} memories that it recalled have`} since been forgotten.`,
    hidesSecret &&
      `The agent's prompt or tools held a secret or a variable of the config, which is shown as "[secret]". Only the operator is shown it, and only while ingress has its value.`,
    lostFiles > 0 && "A file that it held has been lost from storage.",
    followsLostCommit && "An earlier commit of the session has been lost from storage.",
  ];
  return causes.filter(Boolean).join(" ") || "The cause is not known. A later release may build requests differently.";
}
