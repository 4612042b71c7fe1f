import type { Failure } from "@turnpike/contracts/attempt";
import type { Decision } from "@turnpike/contracts/decision";
import type { Waiting } from "@turnpike/contracts/event";
import { QueueMode } from "@turnpike/contracts/inbound";
import { Role } from "@turnpike/contracts/message";
import type { SessionState, Turn } from "@turnpike/contracts/state";
import { addOverheard } from "../chat/overheard.ts";
import { recallFor } from "../context/recall.ts";
import { conversationForDecider } from "../digest.ts";
import { escalationFrom, isLoopingOnRegular } from "../escalation.ts";
import { LOOP_LIMITS, repeatsAtEnd } from "../loops.ts";
import type { Recorder } from "../recorder.ts";
import { openStage, planOf } from "../stage.ts";
import { statusBeforeStep } from "../stage-reducer.ts";
import { startStep } from "./call-model.ts";
import { endStage, failTurn } from "./finalize.ts";
import { type Asked, askedOf, canShareTurn, recordAsked, toolChoiceFault } from "./options.ts";
import { secondTryDecision } from "./second-try.ts";
import { weighCache } from "./weigh-cache.ts";

export function startTurn(recorder: Recorder, messages: readonly Waiting[], askedBy = ""): void {
  const { next, memory } = recorder.policy;
  if (next) recorder.policy = { ...next, memory };
  const { agentRef } = recorder.policy;
  recorder.record("turnStarted", {
    turn: recorder.state.lastTurn + 1,
    messageId: askedBy,
    ...(agentRef && { agentRef }),
  });
  addUserNodes(recorder, messages);
}

/** Starts a turn that answers the active branch as it stands. */
export function startTurnWithoutText(recorder: Recorder, messageId: string, asked: Asked): void {
  startTurn(recorder, [], messageId);
  recordAsked(recorder, asked);
}

/** Starts a turn for the oldest waiting message, with the ones that are collected with it. */
export function startWaitingTurn(recorder: Recorder): void {
  const { queue } = recorder.state;
  const [oldest] = queue;
  if (!oldest) return;
  const firstOther = queue.findIndex((other) => other.mode !== QueueMode.COLLECT || !canShareTurn(oldest, other));
  startTurn(recorder, firstOther < 0 ? queue : queue.slice(0, Math.max(1, firstOther)));
}

/** Phase 1, at each step boundary: adds steering messages, and gets a routing decision before the model is called. */
export function setUp(recorder: Recorder, turn: Turn): void {
  const { state, policy } = recorder;
  const stage = openStage(state);
  const steering = steeringOf(state);
  const repeats = repeatsOf(state, turn);
  const isLooping = stage !== undefined && !turn.closing && isLoopingOnRegular(stage, repeats);
  const boundary = { hasNewInput: steering.length > 0, isHistoryRebuilt: turn.rebuilt, isLooping };
  const status = stage && statusBeforeStep(stage, boundary);
  const fault = policy.fault ?? toolChoiceFault(state, policy);

  if (fault) failTurn(recorder, fault);
  else if (status) endStage(recorder, status);
  else if (steering.length > 0) addUserNodes(recorder, steering);
  else if (turn.steps - (turn.failedAnswer?.steps ?? 0) >= policy.agent.maxSteps && !turn.closing) {
    recorder.record("closingRequested", { reason: "step_limit" });
  } else if (repeats >= LOOP_LIMITS.close && !turn.closing) recorder.record("closingRequested", { reason: "loop" });
  else if (!stage) {
    const { plan, version } = planOf(state, policy);
    const conversation = () => conversationForDecider(state, false);
    const { nowMs } = recorder.context;
    const decision =
      secondTryDecision(state, nowMs) ??
      (repeats >= LOOP_LIMITS.escalate ? escalationFrom(state.stage, "looping", nowMs) : undefined) ??
      policy.decideNow(plan, version, state.stage, nowMs, conversation);
    if (decision) startStage(recorder, turn, decision);
  } else startStep(recorder, turn, stage);
}

/** How many looping steps in a row the turn has just made. A second try after a failed check starts from none. */
function repeatsOf({ context }: SessionState, { steps, failedAnswer }: Turn): number {
  const ownSteps = steps - (failedAnswer?.steps ?? 0);
  if (ownSteps < LOOP_LIMITS.escalate) return 0;
  return Math.min(ownSteps, repeatsAtEnd(context.map(({ message }) => message)));
}

/**
 * The waiting messages that enter at the next step boundary. A closing turn takes no more, and a message with other
 * options waits for a turn of its own.
 */
export function steeringOf({ queue, turn }: SessionState): Waiting[] {
  if (!turn || turn.closing) return [];
  return queue.filter((waiting) => waiting.mode === QueueMode.STEER && canShareTurn(waiting, askedOf(turn)));
}

/** The id of the decision that the turn is waiting for, if any. The id changes when a message joins the turn. */
export function awaitedDecision(state: SessionState): string | undefined {
  const { turn, stage } = state;
  if (!turn || openStage(state) || state.task?.outside) return undefined;
  return `${turn.number}.${turn.messageIds.length}.${stage?.number ?? 0}`;
}

export function recordDecision(recorder: Recorder, id: string, outcome: Decision | Failure): void {
  const { turn } = recorder.state;
  if (!turn || awaitedDecision(recorder.state) !== id) return;
  if ("code" in outcome) failTurn(recorder, outcome);
  else startStage(recorder, turn, outcome);
}

function startStage(recorder: Recorder, turn: Turn, chosen: Decision): void {
  const decision = weighCache(recorder, chosen);
  recorder.record("stageDecided", { stage: (recorder.state.stage?.number ?? 0) + 1, turn: turn.number, decision });
}

function addUserNodes(recorder: Recorder, messages: readonly Waiting[]): void {
  if (messages.length > 0) addOverheard(recorder);
  for (const { parts, messageId, sender, tools, options } of messages) {
    recorder.addNode(Role.USER, parts, { messageId, sender, ...recallFor(recorder.policy, parts) });
    recordAsked(recorder, { tools, options });
  }
}
