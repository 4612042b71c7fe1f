import { type Event, Purpose } from "@turnpike/contracts/event";
import type { RequestEnded } from "@turnpike/contracts/gateway";
import type { Node } from "@turnpike/contracts/node";
import type { GatewaySession } from "@turnpike/contracts/state";
import { isOpen, statusAfterStep } from "@turnpike/session/stage";
import { evolve, findStage, REMEMBERED_REQUESTS } from "./evolve.ts";
import type { GatewayInput, RecordStep } from "./input.ts";
import type { StepRoute } from "./route.ts";

const CHECKPOINT_EVERY_CALLS = 64;

/** Events, and the state that `evolve` makes of them. */
export interface GatewayChange {
  readonly events: Event[];
  readonly state: GatewaySession;
}

/** Collects events with the state that they lead to, so that each rule sees the effect of the one before. */
class Recorder implements GatewayChange {
  readonly events: Event[] = [];
  state: GatewaySession;

  constructor(state: GatewaySession) {
    this.state = state;
  }

  record(kind: Event["kind"]): void {
    const event = { kind };
    this.events.push(event);
    this.state = evolve(this.state, event);
  }
}

/**
 * The events for inputs that share one commit. Nodes, turns and stages get their numbers here, when a request has
 * ended, so requests never wait for each other and two replicas never give out the same number.
 */
export function decide(state: GatewaySession, inputs: readonly GatewayInput[]): GatewayChange {
  const recorder = new Recorder(state);
  for (const input of inputs) {
    if (input.type === "RecordFeedback") {
      // The stage is gone if the session has been erased since the rating was accepted.
      if (input.feedback.stage <= recorder.state.lastStage) {
        recorder.record({ $case: "feedbackGiven", value: input.feedback });
      }
      continue;
    }
    if (recorder.state.lastEpoch === 0) recorder.record({ $case: "sessionCreated", value: input.session });
    if (input.type === "RecordStep") recordStep(recorder, input);
    else {
      const { purpose, attempts } = input;
      const epoch = recorder.state.lastEpoch + 1;
      recorder.record({ $case: "modelCalled", value: { epoch, purpose, stage: 0, attempts } });
    }
    const { lastNode, lastTurn, lastStage, lastEpoch } = recorder.state;
    if (lastEpoch % CHECKPOINT_EVERY_CALLS === 0) {
      recorder.record({ $case: "checkpointTaken", value: { lastNode, lastTurn, lastStage, lastEpoch } });
    }
  }
  return recorder;
}

/** Records the events that a hosted turn has for the same work, and then where the request left its conversation. */
function recordStep(recorder: Recorder, { route, decision, nodes, answer, attempts, outcome, request }: RecordStep) {
  const previous = route.previous && !wasErased(recorder.state, route.previous) ? route.previous : undefined;
  const from = previous && route.relation.from;
  if (previous) updatePreviousStage(recorder, previous, route);

  const { lastTurn, lastStage, lastEpoch } = recorder.state;
  const keepsStage = from && !route.stage.isNew;
  const turn = from && route.continuesTurn ? from.turn : lastTurn + 1;
  const stage = keepsStage ? from.stage : lastStage + 1;
  const epoch = lastEpoch + 1;
  let leafId = from?.leafId ?? "";
  const addNode = (node: Node) => {
    const id = `n${recorder.state.lastNode + 1}`;
    recorder.record({ $case: "nodeAdded", value: { ...node, id, parentId: leafId, turn } });
    leafId = id;
  };

  for (const node of nodes) addNode(node);
  if (!keepsStage) recorder.record({ $case: "stageDecided", value: { stage, turn, decision } });
  recorder.record({ $case: "modelCalled", value: { epoch, purpose: Purpose.STEP, stage, attempts } });
  if (answer) addNode(answer);
  const status = statusAfterStep(outcome);
  if (status) recorder.record({ $case: "stageEnded", value: { stage, status } });
  recorder.record({ $case: "requestEnded", value: { ...request, epoch, leafId, turn, stage } });
}

/** Adds the tools' results to the previous request's stage, and ends it or opens it again. */
function updatePreviousStage(recorder: Recorder, { stage, epoch }: RequestEnded, route: StepRoute): void {
  const { previousStage, toolUse, stage: next } = route;
  if (!previousStage) return;
  // Other requests may have changed the stage while this one ran, or have pushed it out of the state.
  const current = findStage(recorder.state, stage);
  if (!current && !next.isNew) recorder.record({ $case: "stageRestored", value: previousStage });
  if (toolUse && !recorder.state.epochsWithToolUse.includes(epoch)) {
    recorder.record({ $case: "toolsUsed", value: { stage, epoch, use: toolUse } });
  }
  const isStillOpen = isOpen(current ?? previousStage);
  if (!next.isNew && !isStillOpen) recorder.record({ $case: "stageReopened", value: { stage } });
  if (next.isNew && next.last && isStillOpen) {
    recorder.record({ $case: "stageEnded", value: { stage, status: next.last.status } });
  }
}

/** A request leaves the state only when newer ones fill it, or when the session is erased. */
function wasErased({ requests }: GatewaySession, { epoch, history }: RequestEnded): boolean {
  if (requests.length === REMEMBERED_REQUESTS) return false;
  return !requests.some((request) => request.epoch === epoch && request.history === history);
}
