import { Status } from "@turnpike/contracts/event";
import type { Checkout, Say } from "@turnpike/contracts/inbound";
import type { Recorder } from "../recorder.ts";
import { othersAsking } from "./askers.ts";

/**
 * The branch that an edited chat message starts. There is none when the message is not in the context, or when
 * branching would end other people's turns. The edit is then a new message, and replaces the first if that still waits.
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
  // A summary that was written after the message hangs below it, so it is not on the new branch.
  if (state.summary && state.summary.timeMs >= node.timeMs) return undefined;
  const branch = { leafId: node.parentId, summary: state.summary, nodes: state.context.slice(0, index) };
  return { branch, run: true, parts };
}
