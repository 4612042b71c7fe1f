export { skipLostCommit } from "./chat/evolve-chat.ts";
export { REPLY_EXPIRED, REPLY_LIFETIME_MS } from "./chat/replies.ts";
export { checkCall } from "./checks/by-model.ts";
export { CHECK_CALL, isCheckOutcome } from "./checks/run.ts";
export { type CheckVerdict, MAX_REASON_CHARS, parseVerdict } from "./checks/verdict.ts";
export { branchOf, pathTo } from "./context/branch.ts";
export { countRecalled } from "./context/recall.ts";
export { shorten } from "./context/shorten.ts";
export { withoutTimestamps, withTimestampsOf } from "./context/timestamps.ts";
export { inputTokenLimit } from "./context/token-limit.ts";
export {
  anchorOf,
  byteLength,
  bytesOfMessage,
  estimateTokens,
  measureMessage,
  type TokenCounter,
  type TokenEstimate,
} from "./context/tokens.ts";
export { type Change, decide, type Input } from "./decide.ts";
export { conversationForDecider } from "./digest.ts";
export { deadlineOf, type Job, jobsOf, type Request, requestsOf, summaryJob, toolJobId } from "./effects.ts";
export { escalationFrom, isLoopingOnRegular } from "./escalation.ts";
export { evolve, initialState } from "./evolve.ts";
export { hookEditsOf } from "./hook-edits.ts";
export { repeatsAtEnd } from "./loops.ts";
export { reportActivity } from "./messages/activity.ts";
export { isCommand } from "./messages/commands.ts";
export { MAX_TAGS } from "./messages/labels.ts";
export { identicalMessages, newlyAnswered } from "./messages/retries.ts";
export { sideCall } from "./messages/side-question.ts";
export { labelsOf, originOf } from "./origin.ts";
export type { CheckPolicy, Policy, PromptPolicy, RecallSource, ToolPolicy } from "./policy.ts";
export { failoverOrder, planOf } from "./stage.ts";
export { describeTask, reportedTask, taskDescribedIn, waitMsOf } from "./tasks/parent.ts";
export { TASK_TOOLS, taskTools } from "./tasks/tools.ts";
export { isFinalAnswer, type ModelResult, type PlannedModelCall, stepCall } from "./turn/call-model.ts";
export { callAwaiting, UNKNOWN_OUTCOME } from "./turn/results.ts";
