import type { Sender } from "@turnpike/contracts/conversation";
import type { BranchActivated } from "@turnpike/contracts/event";
import { type Branch, type Checkout, QueueMode } from "@turnpike/contracts/inbound";
import { textResult } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import { unansweredCalls } from "../context/boundaries.ts";
import type { Recorder } from "../recorder.ts";
import { addResult } from "../turn/results.ts";
import { startTurn } from "../turn/set-up.ts";
import { stopEverything } from "./stop.ts";

/**
 * Handles edit, regenerate, activate and reset: moves the active leaf, and may start a turn. Nothing is overwritten.
 */
export function checkOut(
  recorder: Recorder,
  messageId: string,
  { branch, run, parts }: Checkout,
  sender?: Sender,
): void {
  stopEverything(recorder, { code: "branch_changed", message: "The conversation moved to another branch." });
  recorder.record("branchActivated", branch ? difference(recorder.state, branch) : { branch });
  closeOpenCalls(recorder);
  if (!run) recorder.reply(messageId, branch ? `Continuing from ${branch.leafId}.` : "Started an empty context.");
  else if (parts.length === 0) startTurn(recorder, [], messageId);
  else startTurn(recorder, [{ messageId, parts, sender, mode: QueueMode.UNSPECIFIED }]);
}

/** Gives each unanswered tool call an error result, because a branch may end in the middle of a step. */
export function closeOpenCalls(recorder: Recorder): void {
  for (const { id } of unansweredCalls(recorder.state.context)) {
    addResult(recorder, textResult(id, "This call has no result on this branch.", true));
  }
}

/** Describes a branch relative to the current context. Most share nearly all of it, which need not be stored again. */
function difference({ summary, context }: SessionState, branch: Branch): BranchActivated {
  const start = branch.nodes.findIndex(({ id }) => id === context[0]?.id);
  if (start < 0 || branch.summary?.id !== summary?.id) return { branch };
  let kept = 0;
  while (kept < context.length && context[kept]?.id === branch.nodes[start + kept]?.id) kept++;
  return { kept, branch: { leafId: branch.leafId, summary: undefined, nodes: branch.nodes.slice(start + kept) } };
}
