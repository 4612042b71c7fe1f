import { TurnpikeError } from "@turnpike/contracts/error";
import type { EvalCase } from "@turnpike/contracts/eval";
import type {
  EvalCaseRequest,
  EvalCaseSummary,
  EvalSetRequest,
  GetEvalSetResponse,
  ListEvalCasesRequest,
  ListEvalCasesResponse,
  ListEvalSetsResponse,
} from "@turnpike/contracts/eval_service";
import { stepsOf } from "@turnpike/evals";
import { requireRole } from "@turnpike/tenancy";
import { administer } from "../audit.ts";
import { type EvalCall, excerptOf, existingSet, isFromUser, positionIn, shown } from "./call.ts";

const PAGE_CASES = 50;

export async function listSets({ sets }: EvalCall): Promise<ListEvalSetsResponse> {
  return { sets: await Promise.all((await sets.list()).map((set) => sets.withSizes(set))) };
}

export async function getSet(call: EvalCall, request: EvalSetRequest): Promise<GetEvalSetResponse> {
  const set = await call.sets.withSizes(await existingSet(call, request.set));
  return { set, runs: await Promise.all((await call.runs.list(set.name)).map((run) => shown(call, run))) };
}

export async function deleteSet(call: EvalCall, { set }: EvalSetRequest) {
  await requireMayDelete(call, set);
  if ((await call.runs.list(set)).some(({ status }) => status === "running")) {
    throw new TurnpikeError("conflict", "set_in_use", `A run of "${set}" is going. Cancel it, or wait for it.`);
  }
  await administer(call.context, call.caller, { action: "eval delete", target: set }, () => call.sets.remove(set));
  return {};
}

export async function listCases(call: EvalCall, request: ListEvalCasesRequest): Promise<ListEvalCasesResponse> {
  const { name: set } = await existingSet(call, request.set);
  const cases: EvalCaseSummary[] = [];
  for await (const { sequence, value } of call.sets.cases({ set }, positionIn(request.pageToken))) {
    if (cases.length === PAGE_CASES) return { cases, nextPageToken: String(sequence - 1) };
    const { id, name, sessionId, nodes } = value;
    cases.push({ id, name, sessionId, steps: stepsOf(value).length, opening: excerptOf(nodes.find(isFromUser)) });
  }
  return { cases, nextPageToken: "" };
}

export async function getCase(call: EvalCall, { set, caseId }: EvalCaseRequest): Promise<EvalCase> {
  const found = await call.sets.findCase((await existingSet(call, set)).name, caseId);
  if (found) return found.value;
  const message = `The set "${set}" has no case ${JSON.stringify(caseId.slice(0, 80))}. It may have been erased.`;
  throw new TurnpikeError("not_found", "unknown_case", message);
}

export async function deleteCase(call: EvalCall, request: EvalCaseRequest) {
  const { set } = request;
  await requireMayDelete(call, set);
  const { id } = await getCase(call, request);
  const entry = { action: "eval delete", target: `${set}/${id}` };
  await administer(call.context, call.caller, entry, () => call.sets.removeCase({ set, id }));
  return {};
}

async function requireMayDelete(call: EvalCall, set: string): Promise<void> {
  if ((await existingSet(call, set)).createdBy !== call.caller.key) requireRole(call.caller, "admin");
}
