import { Status } from "@turnpike/contracts/event";
import type { Checkout, Say } from "@turnpike/contracts/inbound";
import type { Recorder } from "../recorder.ts";
import { othersAsking } from "./askers.ts";

/**
 * Returns the branch that an edited chat message starts. Returns undefined if the original is not in the context, or if
 * branching would end other people's turns. The edit is then treated as a new message, which replaces the original if
 * that is still queued.
 */
export function checkoutForEdit(recorder: Recorder, editId: string, { parts, replaces }: Say): Checkout | undefined {
  const { state } = recorder;
  const isVersion = ({ messageId }: { messageId: string }) => messageId.split("#")[0] === replaces;
  const waiting = state.queue.find(isVersion);
  if (waiting) {
    recorder.decline(waiting.messageId, Status.STOPPED, { code: "edited", message: "The message was edited." });
    return undefined;
  }
  const index = state.context.findLastIndex(isVersion);
  const node = state.context[index];
  if (!node || othersAsking(state, editId).length > 0) return undefined;
  // A summary written after the message is its descendant in the tree, so the new branch would not include it.
  if (state.summary && state.summary.timeMs >= node.timeMs) return undefined;
  const branch = { leafId: node.parentId, summary: state.summary, nodes: state.context.slice(0, index) };
  return { branch, run: true, parts };
}
