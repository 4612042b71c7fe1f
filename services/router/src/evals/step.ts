import { randomInt } from "node:crypto";
import type { Attempt } from "@turnpike/contracts/attempt";
import type { EvalAnswer, EvalCase, EvalResult } from "@turnpike/contracts/eval";
import { SessionInfo } from "@turnpike/contracts/event";
import type { Judge } from "@turnpike/contracts/plan";
import type { SessionState } from "@turnpike/contracts/state";
import { type Grade, gradeByChecks, gradeOfFailure, type Step, shortened } from "@turnpike/evals";
import { stateAfter } from "@turnpike/session/replay";
import { costOf } from "../cost.ts";
import { type Answered, answerStep } from "./answer.ts";
import { withVerdict } from "./checks.ts";
import type { Replay } from "./evaluator.ts";
import type { Variant, Variants } from "./variants.ts";

/** A judge's names for the two sides. The baseline stands where the primary group does in a shadow. */
const OUTCOME_OF: Readonly<Record<string, string>> = { primary: "worse", regular: "better", tie: "same" };

/** Has both variants answer one step, and grades their answers. */
export async function replayStep(
  replay: Replay,
  variants: Variants,
  step: Step,
): Promise<Omit<EvalResult, "caseId" | "step" | "round">> {
  const state = stateAt(replay.recording, step, variants);
  // They are asked together, so that neither finds a prompt cache that the other has just filled. The one that is sent
  // second waits a moment longer, so chance decides which that is.
  const ask = (variant: Variant) => answerStep(replay, variant, state);
  const early = randomInt(2) === 0 ? ask(variants.candidate) : undefined;
  const [first, second] = await Promise.all([ask(variants.baseline), early ?? ask(variants.candidate)]);
  const attempts: Attempt[] = [];
  const result = (baseline: EvalAnswer, candidate: EvalAnswer, grade: Grade) => ({
    baseline: { ...baseline, parts: shortened(baseline.parts) },
    candidate: { ...candidate, parts: shortened(candidate.parts) },
    ...grade,
    gradingCostUsd: costOf(attempts),
  });

  const judge = replay.run.grading?.judge;
  if (judge) {
    const grade =
      gradeOfFailure(first.answer, second.answer) ?? (await askJudge(replay, judge, first, second, attempts));
    return result(first.answer, second.answer, grade);
  }
  // The baseline's check holds for both, or a draft could pass by loosening its own.
  const checker = variants.baseline.check ? variants.baseline : variants.candidate;
  const standard = { step, state, checker, attempts };
  const [baseline, candidate] = await Promise.all([
    withVerdict(replay, standard, first.answer),
    withVerdict(replay, standard, second.answer),
  ]);
  return result(baseline, candidate, gradeByChecks(baseline, candidate));
}

function stateAt(recording: EvalCase, { position }: Step, { baseline, candidate }: Variants): SessionState {
  const path = recording.nodes.slice(0, position);
  const turn = path.findLast((node) => node.turn > 0)?.turn ?? 0;
  const { tools = [], options } = recording.settings.findLast(({ fromTurn }) => fromTurn <= turn) ?? {};
  // A stand-in for a tool that only one variant has would hide that the other has lost it.
  const own = new Set([...baseline.policy.tools, ...candidate.policy.tools].map(({ definition }) => definition.name));
  const standIns = recording.inferredTools.filter(({ name }) => !own.has(name));
  const conversation = { channel: "api", peerKind: recording.isGroup ? "group" : "direct" };
  const info = SessionInfo.create({ agent: candidate.pinned.agent, conversation });
  return stateAfter(path, info, { tools: [...tools, ...standIns], options });
}

/** The judge sees the baseline's prompt, since a candidate's own prompt could excuse anything that it does. */
async function askJudge(replay: Replay, judge: Judge, baseline: Answered, candidate: Answered, attempts: Attempt[]) {
  const { judges, address, origin, signal } = replay;
  const { messages = [], tools: offered = [] } = baseline.request ?? {};
  const added = candidate.request?.tools.filter(({ name }) => !offered.some((tool) => tool.name === name)) ?? [];
  const judgment = await judges.judgePair({
    ...{ judge, address, origin, signal, messages, tools: [...offered, ...added] },
    ...{ primary: baseline.answer.parts, regular: candidate.answer.parts },
    servedModels: [baseline.servedModel, candidate.servedModel],
  });
  attempts.push(...judgment.attempts);
  return { outcome: OUTCOME_OF[judgment.verdict?.winner ?? ""] ?? "missing", missing: judgment.missing };
}
