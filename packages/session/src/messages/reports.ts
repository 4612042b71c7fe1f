import type { SessionState } from "@turnpike/contracts/state";
import { exactLoad } from "../context/budget.ts";
import { idleBudget } from "../context/summaries.ts";
import { modelName } from "../evidence.ts";
import type { Recorder } from "../recorder.ts";
import { openStage, planOf } from "../stage.ts";
import { queueModeName, queueModeOf } from "./queue-mode.ts";

export function describeContext({ state, policy }: Recorder): string {
  const budget = idleBudget(state, policy);
  if (budget === undefined) return "This session's plan has no model, so the context has no limit to show.";
  const { weights, earlier, room } = exactLoad(state, policy, budget);
  const [used, allowed] = [Math.round(earlier.tokens), Math.floor(room.maxTokens)];
  return [
    `Context: about ${weights.total} of ${budget} tokens (${Math.round((100 * weights.total) / budget)}%).`,
    `Earlier turns: ${earlier.messages} of ${room.maxMessages} messages, about ${used} of ${allowed} tokens.`,
    state.summary && "A summary stands for the turns before them.",
    state.hidden > 0 && `${state.hidden} older messages are left out until a summary succeeds.`,
    state.summarising && "A summary is being written.",
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeStatus(recorder: Recorder): string {
  const { state, policy } = recorder;
  const model = modelName(state.stage?.answeredBy.at(-1));
  return [
    `Agent ${state.info?.agent}, plan ${planOf(state, policy).plan}, queue mode ${queueModeName(queueModeOf(recorder))}.`,
    state.turn ? `Turn ${state.turn.number} is ${activityOf(state)}.` : `Idle after ${state.lastTurn} turns.`,
    state.queue.length > 0 && `Waiting messages: ${state.queue.length}.`,
    model && `The last answer came from ${model} (${state.stage?.decision?.reason}).`,
  ]
    .filter(Boolean)
    .join("\n");
}

function activityOf(state: SessionState): string {
  const [asked] = state.approvals;
  if (asked) return `waiting for approval ${asked.number}, of ${asked.call?.name}`;
  if (state.turn?.step) return "calling the model";
  if (state.turn?.calls.length) return `running ${state.turn.calls.map(({ call }) => call?.name).join(", ")}`;
  return openStage(state) ? "waiting for a summary" : "choosing a model";
}
