import type { Attempt } from "@turnpike/contracts/attempt";
import { sameCandidate } from "@turnpike/contracts/candidates";
import type { Assessment } from "@turnpike/contracts/decision";
import type { Execution, StageAssessment, StageEvidence } from "@turnpike/contracts/evidence";
import type { EventKind } from "./session.ts";
import { addAttempt, isBilled, noSpend } from "./spend.ts";

export type Stage = StageEvidence & { execution: Execution };

const NO_STAGES: readonly number[] = [];

export function newStage(stage: number): Stage {
  const execution = { status: "", answeredBy: [], steps: 0, relays: 0, durationMs: 0, spends: [], calls: [] };
  return { stage, turn: 0, timeMs: 0, userNodeId: "", selection: undefined, execution, assessment: undefined };
}

/** The stages that an event says something about. */
export function stagesOf(kind: EventKind): readonly number[] {
  switch (kind.$case) {
    case "stageDecided": {
      const { stage, decision } = kind.value;
      const rated = decision?.assessment?.stage;
      return (rated && rated !== stage ? [stage, rated] : [stage]).filter((number) => number > 0);
    }
    case "modelCalled":
    case "stageEnded":
    case "feedbackGiven":
      return kind.value.stage > 0 ? [kind.value.stage] : NO_STAGES;
    default:
      return NO_STAGES;
  }
}

/** A stage's events may come in any order, because gateway requests run side by side. */
export function evolveStage(stage: Stage, kind: EventKind, at: { timeMs: number; userNodeId: string }): void {
  switch (kind.$case) {
    case "stageDecided": {
      const { stage: decided, turn, decision } = kind.value;
      if (decided !== stage.stage) {
        if (decision?.assessment) addVerdict(stage, decision.assessment, decided);
      } else if (decision && !stage.selection) {
        Object.assign(stage, { turn, timeMs: at.timeMs, userNodeId: at.userNodeId, selection: decision });
        for (const attempt of decision.judgeAttempts) addSpend(stage.execution, attempt, true, "decider");
      }
      break;
    }
    case "modelCalled":
      addCall(stage, kind.value.attempts);
      break;
    case "stageEnded":
      stage.execution.status = kind.value.status;
      break;
    case "feedbackGiven":
      if (isFraction(kind.value.score)) assessmentOf(stage).feedback = kind.value;
      break;
  }
  if (!stage.assessment) return;
  const { feedback, verdict } = stage.assessment;
  const score = feedback?.score ?? (verdict?.partial ? undefined : verdict?.score);
  stage.assessment.score = stage.execution.answeredBy.length > 0 ? score : undefined;
}

export function isFraction(value: number | undefined): value is number {
  return value !== undefined && value >= 0 && value <= 1;
}

function assessmentOf(stage: Stage): StageAssessment {
  stage.assessment ??= { verdict: undefined, givenAtStage: 0, feedback: undefined };
  return stage.assessment;
}

function addVerdict(stage: Stage, verdict: Assessment, givenAtStage: number): void {
  if (!isFraction(verdict.score) || (verdict.partial && stage.assessment?.verdict?.partial === false)) return;
  Object.assign(assessmentOf(stage), { verdict, givenAtStage });
}

function addCall({ execution, selection }: Stage, attempts: readonly Attempt[]): void {
  const last = attempts.at(-1);
  if (!last) return;
  execution.steps++;
  if (!sameCandidate(attempts[0]?.candidate, last.candidate)) execution.relays++;
  for (const attempt of attempts) {
    if (attempt === last && last.outcome === "ok") {
      // An answer that is not streamed has no first token before its end.
      execution.firstTokenMs ??=
        (selection?.durationMs ?? 0) + execution.durationMs + (last.firstTokenMs || last.durationMs);
      const others = execution.answeredBy.filter((candidate) => !sameCandidate(candidate, last.candidate));
      execution.answeredBy = last.candidate ? [...others, last.candidate] : others;
    }
    execution.durationMs += attempt.durationMs;
    addSpend(execution, attempt, attempt !== last);
  }
}

function addSpend({ spends }: Execution, attempt: Attempt, overhead: boolean, group?: string): void {
  if (!isBilled(attempt)) return;
  const candidate = attempt.candidate && group ? { ...attempt.candidate, group } : attempt.candidate;
  let spend = spends.find((one) => one.overhead === overhead && sameCandidate(one.candidate, candidate))?.spend;
  if (!spend) {
    spend = noSpend();
    spends.push({ candidate, overhead, spend });
  }
  addAttempt(spend, attempt);
}
