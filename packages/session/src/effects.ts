import { hash } from "node:crypto";
import type { DownloadJob } from "@turnpike/contracts/attachment";
import type { SideQuestionAsked, StepStarted, SummaryRequested } from "@turnpike/contracts/event";
import type { ToolCall } from "@turnpike/contracts/message";
import { textOf } from "@turnpike/contracts/parts";
import type { Reply } from "@turnpike/contracts/reply";
import type { SessionState } from "@turnpike/contracts/state";
import { type Task, TaskState } from "@turnpike/contracts/task";
import type { SummaryJob, ToolJob } from "@turnpike/contracts/work";
import { downloadsOf } from "./chat/held.ts";
import { checkJob } from "./checks/subject.ts";
import { labelsOf, originOf } from "./origin.ts";
import type { Policy } from "./policy.ts";
import { planOf } from "./stage.ts";
import { externalJob } from "./tasks/external.ts";
import { isTaskTool } from "./tasks/tools.ts";
import { awaitedHooks } from "./turn/hooks.ts";
import { isRunning } from "./turn/results.ts";
import { awaitedDecision } from "./turn/set-up.ts";

// The pending effects of a state. An effect has the same id on every replica for as long as it is pending.

/** Work that the holder of the session's lease does itself. */
export type Job = { readonly id: string } & (
  | { readonly type: "Decide" }
  | { readonly type: "CallModel"; readonly step: StepStarted }
  | { readonly type: "AnswerSideQuestion"; readonly question: SideQuestionAsked }
  | { readonly type: "CheckAnswer"; readonly epoch: number }
  | { readonly type: "AskHooks"; readonly call: ToolCall }
);

/** Work for another service. Its result comes back through the inbox, so waiting for it holds no process. */
export type Request = { readonly id: string } & (
  | { readonly type: "RunTool"; readonly job: ToolJob }
  | { readonly type: "Delegate"; readonly job: ToolJob }
  | { readonly type: "Report"; readonly task: Task }
  | { readonly type: "Deliver"; readonly reply: Reply }
  | { readonly type: "Download"; readonly job: DownloadJob }
  | { readonly type: "Summarise"; readonly request: SummaryRequested }
);

/** The pending work that the holder of the session's lease must do. */
export function jobsOf(state: SessionState): Job[] {
  const jobs = state.sideQuestions.map((question): Job => {
    return { type: "AnswerSideQuestion", id: `side-${question.epoch}`, question };
  });
  const step = state.turn?.step;
  const decision = awaitedDecision(state);
  if (step) jobs.push({ type: "CallModel", id: `step-${step.epoch}`, step });
  if (decision) jobs.push({ type: "Decide", id: decision });
  const check = state.turn?.check;
  if (check?.kind === "model") jobs.push({ type: "CheckAnswer", id: `check-${check.epoch}`, epoch: check.epoch });
  const hooks = awaitedHooks(state);
  if (hooks) jobs.push({ type: "AskHooks", ...hooks });
  return jobs;
}

/** A search is charged to the turn's caller. It names no plan, because a plan's cost is that of its models. */
function payerOf(state: SessionState, call: ToolCall | undefined): Pick<ToolJob, "origin"> {
  if (call?.name !== "web_search" && call?.name !== "knowledge_search") return {};
  const { purpose, key, user, agent, ownAgent, tags } = originOf(state, "search");
  return { origin: { purpose, key, user, agent, ownAgent, tags, plan: "", version: 0, category: "" } };
}

/** The pending work that must be sent to other services. */
export function requestsOf(state: SessionState): Request[] {
  const { turn, summarising, info, context, task, chat } = state;
  const requests: Request[] = [];
  for (const { call, deadlineMs } of turn?.calls.filter((open) => isRunning(open) && !open.atCaller) ?? []) {
    const origin = { conversation: info?.conversation, sender: context.findLast(({ sender }) => sender)?.sender };
    const labels = labelsOf(state);
    const asked = { agent: info?.agent ?? "", epoch: turn?.callsEpoch ?? 0, call, deadlineMs };
    const job = {
      ...asked,
      ...origin,
      ...(labels && { labels }),
      ...(turn?.agentRef && { agentRef: turn.agentRef }),
      ...payerOf(state, call),
    };
    requests.push({ type: isTaskTool(call?.name) ? "Delegate" : "RunTool", id: toolJobId(job), job });
  }
  const reply = chat?.replies[0];
  if (reply) requests.push({ type: "Deliver", id: `reply-${reply.number}`, reply });
  for (const job of chat ? downloadsOf(state) : []) {
    requests.push({ type: "Download", id: `download-${hash("sha1", job.messageId, "hex")}`, job });
  }
  const job = checkJob(state) ?? externalJob(state);
  if (job) requests.push({ type: "RunTool", id: toolJobId(job), job });
  if (summarising) requests.push({ type: "Summarise", id: `summary-${summarising.epoch}`, request: summarising });
  // The report stays pending until the task's next turn. The parent recognises a repeat by its id.
  if (task?.parentId && task.state !== TaskState.RUNNING)
    requests.push({ type: "Report", id: `report-${task.turn}`, task });
  return requests;
}

/** A tool job's id. It is unique in the session, and safe in a header or key whatever call id the model chose. */
export function toolJobId({ epoch, call }: ToolJob): string {
  const id = call?.id ?? "";
  return /^[\w-]{1,64}$/.test(id) ? `tool-${epoch}-${id}` : `tool-${epoch}=${hash("sha1", id, "hex")}`;
}

export function summaryJob(state: SessionState, policy: Policy, request: SummaryRequested): SummaryJob {
  const covered = state.context.findIndex(({ id }) => id === request.lastCoveredId) + 1;
  return {
    request,
    plan: policy.agent.compaction.model ?? planOf(state, policy).plan,
    previousSummary: textOf(state.summary?.message?.parts),
    nodes: state.context.slice(0, covered),
    origin: originOf(state, "summary"),
  };
}

/** When to wake the session if no result arrives. A summary that nobody waits for needs no timer. */
export function deadlineOf({ turn, summarising, approvals, task }: SessionState): number | undefined {
  const deadlines = turn?.calls.filter(isRunning).map(({ deadlineMs }) => deadlineMs) ?? [];
  for (const { deadlineMs } of approvals) deadlines.push(deadlineMs);
  if (task?.state === TaskState.RUNNING) deadlines.push(task.deadlineMs);
  if (turn?.check) deadlines.push(turn.check.deadlineMs);
  const turnWaits = turn && !turn.step && !turn.check && turn.calls.length === 0;
  if (summarising && (summarising.messageId || turnWaits)) deadlines.push(summarising.deadlineMs);
  return deadlines.length > 0 ? Math.min(...deadlines) : undefined;
}
