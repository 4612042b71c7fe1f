import { TurnpikeError } from "@turnpike/contracts/error";
import type { EvalCase, EvalComparison, EvalRun } from "@turnpike/contracts/eval";
import type {
  CompareEvalRunsRequest,
  EvalRunRequest,
  EvalStep,
  ListEvalStepsRequest,
  ListEvalStepsResponse,
} from "@turnpike/contracts/eval_service";
import { isFailedByBoth, OUTCOMES, pairCandidates, shortened, stepsOf } from "@turnpike/evals";
import { invalid } from "@turnpike/service-kit";
import { requireRole } from "@turnpike/tenancy";
import { administer } from "../audit.ts";
import { type EvalCall, excerptOf, isFromUser, positionIn, shown } from "./call.ts";

const PAGE_STEPS = 20;

export async function getRun(call: EvalCall, { runId }: EvalRunRequest): Promise<EvalRun> {
  return shown(call, await existingRun(call, runId));
}

export async function cancelRun(call: EvalCall, { runId }: EvalRunRequest): Promise<EvalRun> {
  const { context, caller, runs } = call;
  const run = await existingRun(call, runId);
  if (run.startedBy !== caller.key) requireRole(caller, "admin");
  const entry = { action: "eval cancel", target: `${run.set}/${run.id}` };
  return shown(call, (await administer(context, caller, entry, () => runs.end(run, "cancelled"))) ?? run);
}

export async function listSteps(call: EvalCall, request: ListEvalStepsRequest): Promise<ListEvalStepsResponse> {
  const { runId, outcome, pageToken } = request;
  if (outcome && !OUTCOMES.includes(outcome)) throw invalid(`An outcome is one of ${OUTCOMES.join(", ")}.`);
  const run = await existingRun(call, runId);
  const ordered = (await call.runs.grades(run))
    .filter((grade) => !outcome || grade.outcome === outcome)
    .sort(
      (one, other) =>
        OUTCOMES.indexOf(one.outcome) - OUTCOMES.indexOf(other.outcome) ||
        Number(isFailedByBoth(other)) - Number(isFailedByBoth(one)) ||
        Number(one.caseId > other.caseId) - Number(one.caseId < other.caseId) ||
        one.step - other.step,
    );
  const start = positionIn(pageToken);
  const steps: EvalStep[] = [];
  let recording: EvalCase | undefined;
  for (const { caseId, step, sequence } of ordered.slice(start, start + PAGE_STEPS)) {
    if (recording?.id !== caseId) recording = (await call.sets.findCase(run.set, caseId))?.value;
    const result = await call.runs.resultAt(sequence);
    if (!recording || !result) continue;
    const { position = 0, recorded = [] } = stepsOf(recording)[step - 1] ?? {};
    const question = excerptOf(recording.nodes.slice(0, position).findLast(isFromUser));
    steps.push({ result, caseName: recording.name, question, position, recorded: shortened(recorded) });
  }
  return { steps, nextPageToken: start + PAGE_STEPS < ordered.length ? String(start + PAGE_STEPS) : "" };
}

export async function compareRuns(call: EvalCall, request: CompareEvalRunsRequest): Promise<EvalComparison> {
  const earlier = await existingRun(call, request.baselineRunId);
  const later = await existingRun(call, request.candidateRunId);
  if (earlier.set !== later.set) throw invalid(`The runs are of two sets, "${earlier.set}" and "${later.set}".`);
  if (earlier.grading?.judge || later.grading?.judge) {
    throw invalid("A judge compares only the two answers of its own run. Start a run with both variants in it.");
  }
  if (earlier.grading?.ignoresArguments !== later.grading?.ignoresArguments) {
    throw invalid("Only one of the runs ignores the arguments of tool calls, so their grades cannot be compared.");
  }
  const inEarlier = new Set(earlier.caseIds);
  const results = pairCandidates(await call.runs.grades(earlier), await call.runs.grades(later));
  const repeats = Math.min(earlier.repeats, later.repeats);
  const common = { ...later, repeats, caseIds: later.caseIds.filter((id) => inEarlier.has(id)) };
  return { ...(await call.runs.compare(common, results)), totalCostUsd: undefined };
}

async function existingRun({ runs }: EvalCall, id: string): Promise<EvalRun> {
  const run = await runs.find(id);
  if (run) return run;
  const message = `There is no run ${JSON.stringify(id.slice(0, 80))}. \`eval show SET\` lists those that a set keeps.`;
  throw new TurnpikeError("not_found", "unknown_run", message);
}
