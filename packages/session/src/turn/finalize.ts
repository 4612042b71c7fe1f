import type { Failure } from "@turnpike/contracts/attempt";
import { Status } from "@turnpike/contracts/event";
import { Role } from "@turnpike/contracts/message";
import type { Turn } from "@turnpike/contracts/state";
import { summariseInBackground } from "../context/summaries.ts";
import type { Recorder } from "../recorder.ts";
import { openStage } from "../stage.ts";
import { type StageStatus, statusAfterStep } from "../stage-reducer.ts";
import { endTask } from "../tasks/worker.ts";
import { abandonCalls } from "./execute-tools.ts";

export const STOPPED: Failure = { code: "stopped", message: "The turn was stopped." };

// Phase 4: the three ways in which a turn ends. Each gives the turn's messages their one outcome.

export function completeTurn(recorder: Recorder, nodeId: string): void {
  finish(recorder, Status.COMPLETED, statusAfterStep("answer"), nodeId, undefined);
  summariseInBackground(recorder);
}

export function failTurn(recorder: Recorder, failure: Failure): void {
  const { turn } = recorder.state;
  finish(recorder, Status.FAILED, statusAfterStep("error"), "", failure);
  if (turn?.steps === 0) withdraw(recorder, turn);
}

/** What the turn has done stays in the context, so the model knows of its side effects. */
export function stopTurn(recorder: Recorder, cause: Failure): void {
  finish(recorder, Status.STOPPED, statusAfterStep("stopped"), "", cause);
}

export function endStage(recorder: Recorder, status: StageStatus): void {
  const stage = openStage(recorder.state);
  if (stage) recorder.record("stageEnded", { stage: stage.number, status });
}

function finish(recorder: Recorder, status: Status, stageStatus: StageStatus, nodeId: string, failure?: Failure): void {
  const { turn } = recorder.state;
  if (!turn) return;
  abandonCalls(recorder);
  endStage(recorder, stageStatus);
  recorder.record("turnFinished", { turn: turn.number, status, failure });
  endTask(recorder, status, nodeId, failure);
  for (const messageId of turn.messageIds) {
    recorder.record("messageEnded", { messageId, status, nodeId, text: "", failure });
  }
}

/**
 * A message that no model answered may itself be the cause, and would then fail every later turn too.
 * So it stays in the tree, but the active branch goes back to before it.
 */
function withdraw(recorder: Recorder, turn: Turn): void {
  const { context, summary } = recorder.state;
  const kept = context.findIndex((node) => node.turn === turn.number);
  const first = context[kept];
  if (!first) return;
  recorder.record("branchActivated", { branch: { leafId: first.parentId, summary: undefined, nodes: [] }, kept });
  // A summary that arrived during the turn hangs below the withdrawn message, so the branch gets its own copy.
  if (summary && summary.id !== turn.summaryId) {
    const details = { turn: 0, model: summary.model, firstKeptId: kept > 0 ? summary.firstKeptId : "" };
    recorder.addNode(Role.SYSTEM, summary.message?.parts ?? [], details);
  }
}
