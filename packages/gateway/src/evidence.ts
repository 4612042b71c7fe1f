import { modelName, sameCandidate } from "@turnpike/contracts/candidates";
import { type Event, Purpose } from "@turnpike/contracts/event";
import type { GatewayState } from "@turnpike/contracts/gateway";
import { type Message, Role } from "@turnpike/contracts/message";
import { Node } from "@turnpike/contracts/node";
import type { CallResult } from "@turnpike/models";
import { anchorOf } from "@turnpike/session";
import type { Course, Step } from "./course.ts";
import { digestOf, type History } from "./history.ts";
import type { Identity } from "./identify.ts";
import type { Entry } from "./journal.ts";

const NO_NODE = Node.create();

/** What a step adds to the tree. The caller's older history either is there already or never ran through Turnpike. */
export function newMessages({ messages, tail }: History, { relation }: Course): readonly Message[] {
  if (relation.kind === "retry") return [];
  if (relation.from) return tail;
  // A history may end with the start of an answer, for the model to finish.
  return messages.slice(messages.slice(0, -1).findLastIndex(({ role }) => role === Role.ASSISTANT) + 1);
}

export interface Served {
  readonly result: CallResult;
  /** The name of the key. */
  readonly sender: string;
  readonly startedMs: number;
  readonly promptBytes: number;
}

/**
 * The events that a hosted turn records for the same work, and the bookmark for the request that continues it.
 * `added` is undefined when the plan stores no content.
 */
export function stepEntry(
  { identity, history, promptId }: Step,
  course: Course,
  served: Served,
  added: readonly Message[] | undefined,
): Entry {
  const { result, startedMs } = served;
  const endedMs = Date.now();
  const status = statusOf(result);
  const anchor = result.ok ? anchorOf(served.promptBytes, result.usage) : undefined;
  const mark = {
    history: result.ok ? history.digestWith(result.message) : history.digestOfRequest(),
    answer: result.ok ? digestOf(result.message) : "",
    failuresInRow: course.failuresInRow,
    promptId,
    promptBytes: anchor?.bytes ?? 0,
    promptTokens: anchor?.tokens ?? 0,
  };

  return (state, isFirst) => {
    const events = opening(identity, isFirst);
    // What the request continues is gone if the session was erased while it ran.
    const kept = isFirst ? undefined : course;
    const turn = kept?.turn || ++state.lastTurn;
    const stage = { ...course.stage, number: kept?.stage.number || ++state.lastStage, status };
    let leafId = kept?.relation.from?.leafId ?? "";
    const addNode = (node: Partial<Node>) => {
      const value = { ...NO_NODE, id: `n${++state.lastNode}`, parentId: leafId, turn, ...node };
      events.push({ kind: { $case: "nodeAdded", value } });
      leafId = value.id;
    };

    if (kept?.ended) events.push({ kind: { $case: "stageEnded", value: kept.ended } });
    for (const message of added ?? []) {
      const sender = message.role === Role.USER ? { id: served.sender, name: "", roleIds: [] } : undefined;
      addNode({ timeMs: startedMs, message, sender });
    }
    if (!kept?.stage.number) {
      events.push({ kind: { $case: "stageDecided", value: { stage: stage.number, turn, decision: stage.decision } } });
    }
    events.push(modelCalled(state, Purpose.STEP, stage.number, result));
    if (result.ok) {
      const { message, candidate, usage, finish } = result;
      stage.steps++;
      stage.answeredBy = [...stage.answeredBy.filter((other) => !sameCandidate(other, candidate)), candidate];
      // Signatures are large, and only the caller will ever send them back.
      const unsigned = { role: message.role, parts: message.parts.map(({ kind }) => ({ kind })) };
      const truncated = finish === "length";
      if (added) addNode({ timeMs: endedMs, message: unsigned, model: modelName(candidate), usage, truncated });
    }
    if (status) events.push({ kind: { $case: "stageEnded", value: { stage: stage.number, status } } });
    state.bookmarks.push({ leafId, turn, stage, ...mark });
    return events;
  };
}

/** A title or a summary costs money, and is no part of the conversation. */
export function sideEntry(identity: Identity, purpose: Purpose, result: CallResult): Entry {
  return (state, isFirst) => [...opening(identity, isFirst), modelCalled(state, purpose, 0, result)];
}

/** A provider's error may quote the request. */
export function withoutQuotes(result: CallResult): CallResult {
  const attempts = result.attempts.map((tried) => (tried.outcome === "skipped" ? tried : { ...tried, detail: "" }));
  return { ...result, attempts };
}

/** A stage stays open while its tools run. One that failed ends again if the caller's retry succeeds. */
function statusOf(result: CallResult): string {
  if (result.ok) return result.finish === "tool_calls" ? "" : "completed";
  return result.failure.code === "aborted" ? "interrupted" : "failed";
}

function opening({ info }: Identity, isFirst: boolean): Event[] {
  return isFirst ? [{ kind: { $case: "sessionCreated", value: info } }] : [];
}

function modelCalled(state: GatewayState, purpose: Purpose, stage: number, { attempts }: CallResult): Event {
  return { kind: { $case: "modelCalled", value: { epoch: ++state.lastEpoch, purpose, stage, attempts } } };
}
