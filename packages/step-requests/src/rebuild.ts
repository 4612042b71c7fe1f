import { beforeHeavyWork } from "@turnpike/concurrency";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type GetStepRequestRequest, RequestMatch, type StepRequestHead } from "@turnpike/contracts/step_request";
import { loadMedia, sessionKind } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { rebuildHttp, recordCurrentTarget } from "@turnpike/providers/recorded-target";
import { hookEditsOf } from "@turnpike/session";
import { type ChosenAttempt, chooseAttempt, findStep } from "./choose.ts";
import { partialRequest } from "./gateway-steps.ts";
import { applyEdits } from "./hook-edits.ts";
import {
  cannotRebuild,
  type NeutralRequest,
  neutralRequest,
  type ReadContext,
  requireContent,
} from "./neutral-request.ts";
import { checksumOf } from "./record.ts";
import { type RecordedStep, unknownSession, visitSteps } from "./steps.ts";

export interface RebuiltRequest {
  readonly head: StepRequestHead;
  readonly body: string;
}

interface Reader {
  readonly isOperator: boolean;
  readonly signal: AbortSignal;
}

/** Builds the request of one attempt again, and says whether it is the one that was sent. */
export async function rebuildRequest(
  context: ReadContext,
  address: Address,
  asked: Omit<GetStepRequestRequest, "sessionId">,
  reader: Reader,
): Promise<RebuiltRequest> {
  const kind = await sessionKind(context.bus, address);
  if (!kind) throw unknownSession(address);
  if (kind === "gateway") return partialRequest(context.bus, address, asked);
  const step = await findStep<RecordedStep>(address, asked, (visit) => visitSteps(context.bus, address, visit));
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

async function rebuildFrom(
  context: ReadContext,
  address: Address,
  step: RecordedStep,
  { number, candidate, sent }: ChosenAttempt,
  { isOperator, signal }: Reader,
): Promise<RebuiltRequest> {
  const { bus, config } = context;
  const { record, state, attempts, started } = step;
  await beforeHeavyWork(started.promptBytes);
  const neutral = await neutralRequest(context, address, step, isOperator);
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
  { forgotten, hidesPrompt, hidesSecret }: NeutralRequest,
  lostFiles: number,
): string {
  const causes = [
    forgotten > 0 &&
      `${forgotten === 1 ? "A memory that it recalled has" : `${forgotten} memories that it recalled have`} since been forgotten.`,
    hidesPrompt && "The agent is the operator's, and only the operator is shown its prompt.",
    hidesSecret &&
      `The agent's prompt or tools held a secret or a variable of the config, which is shown as "[secret]". Only the operator is shown it, and only while ingress has its value.`,
    lostFiles > 0 && "A file that it held has been lost from storage.",
    followsLostCommit && "An earlier commit of the session has been lost from storage.",
  ];
  return causes.filter(Boolean).join(" ") || "The cause is not known. A later release may build requests differently.";
}
