import { EvalRun, type EvalSet } from "@turnpike/contracts/eval";
import { type Message, Role } from "@turnpike/contracts/message";
import { textOf } from "@turnpike/contracts/parts";
import type { EvalStore, Runs, Sets } from "@turnpike/evals";
import { invalid } from "@turnpike/service-kit";
import type { Caller } from "@turnpike/tenancy";
import type { ApiContext } from "../context.ts";
import { unknown } from "../names.ts";

const EXCERPT_LENGTH = 300;

/** One call of EvalService. `sets` and `runs` are those of the caller's tenant. */
export interface EvalCall extends ApiContext {
  readonly caller: Caller;
  readonly store: EvalStore;
  readonly sets: Sets;
  readonly runs: Runs;
}

export async function existingSet({ sets }: EvalCall, name: string): Promise<EvalSet> {
  const set = await sets.find(name);
  if (set) return set;
  const known = (await sets.list()).map((other) => other.name);
  throw unknown("set", name.slice(0, 80), known);
}

/** A run as the API shows it. Looking at one that is going also makes sure that it is queued. */
export async function shown({ caller, store, runs }: EvalCall, run: EvalRun): Promise<EvalRun> {
  const view = EvalRun.create({ ...run, caseIds: [] });
  // A judge's address is the operator's business.
  if (view.grading?.judge && caller.tenant !== "default") view.grading.judge.url = "";
  if (run.status !== "running") return view;
  await store.ensureQueued(caller.tenant, run);
  return { ...view, stepsDone: await runs.countResults(run) };
}

export function isFromUser({ message }: { message: Message | undefined }): boolean {
  return message?.role === Role.USER;
}

export function excerptOf(node: { message: Message | undefined } | undefined): string {
  const text = textOf(node?.message?.parts);
  return text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH).toWellFormed()}…` : text;
}

export function positionIn(pageToken: string): number {
  if (/^\d{0,15}$/.test(pageToken)) return Number(pageToken);
  throw invalid("The page token is not one that this method gave out.");
}
