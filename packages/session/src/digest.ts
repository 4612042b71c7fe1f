import type { DecisionRequest, DigestPart, Stage, TurnDigest } from "@turnpike/contracts/decision";
import { type Message, type Part, Role } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callsOf, resultsOf } from "@turnpike/contracts/parts";
import type { SessionState } from "@turnpike/contracts/state";
import { turnStart } from "./context/boundaries.ts";

const EARLIER_TURNS = 8;

type Conversation = Omit<DecisionRequest, "tenant" | "plan" | "version">;

/** What a decider may see of a session that is waiting for a decision. */
export function conversationForDecider(state: SessionState, withEarlierTurns: boolean): Conversation {
  const { context, stage, stageTurn, turn, summary } = state;
  const active = turnStart(context, context.length - 1);
  const running = messagesIn(context.slice(active));
  const lastAnswer = running.findLastIndex(({ role }) => role !== Role.USER);
  // If there is no new input, as after a compaction or a stuck stage, the request is still the turn's earlier input.
  const fresh = lastAnswer + 1 < running.length ? running.slice(lastAnswer + 1) : running;

  const midTurn = stageTurn === turn?.number;
  // After an edit or a reset, the stage that ran last is on another branch and there is nothing to assess.
  const ranLast = !midTurn && context[active - 1]?.turn === stageTurn;
  const stageStart = ranLast ? turnStart(context, active - 1) : active;
  const stageMessages = midTurn ? running.slice(0, lastAnswer + 1) : messagesIn(context.slice(stageStart, active));

  const earlierTurns: TurnDigest[] = [];
  let start = stageStart;
  while (withEarlierTurns && start > 0 && earlierTurns.length < EARLIER_TURNS) {
    const end = start;
    start = turnStart(context, end - 1);
    earlierTurns.unshift(digestTurn(messagesIn(context.slice(start, end))));
  }
  return {
    latestUser: digestUser(fresh),
    lastStage: stage,
    lastStageTurns: stageMessages.length > 0 ? [digestTurn(stageMessages, stage)] : [],
    lastStagePartial: stage !== undefined && stageMessages.length === 0,
    earlierTurns,
    historyPartial: start > 0 || summary !== undefined,
  };
}

function messagesIn(nodes: readonly Node[]): Message[] {
  return nodes.flatMap(({ message }) => message ?? []);
}

/** The user's text in these messages. Media is represented only by its type. */
function digestUser(messages: readonly Message[]): DigestPart[] {
  return messages.flatMap(({ role, parts }) => (role === Role.USER ? parts.flatMap(digestPart) : []));
}

/** One turn without its tool arguments and results. A call's status comes from the error flag alone. */
function digestTurn(messages: readonly Message[], stage?: Stage): TurnDigest {
  const steps = messages.flatMap(({ role, parts }, index) => {
    if (role !== Role.ASSISTANT) return [];
    const calls = callsOf(parts);
    const results = messages.slice(index + 1, index + 1 + calls.length).flatMap((next) => resultsOf(next.parts));
    const activity = calls.map(({ id, name }): DigestPart => {
      const result = results.find(({ callId }) => callId === id);
      const status = !result ? "unknown" : result.isError ? "failed" : "completed";
      return { kind: { $case: "tool", value: { name, status } } };
    });
    return [{ parts: [...parts.flatMap(digestPart), ...activity] }];
  });
  const answered = messages.at(-1)?.role === Role.ASSISTANT ? "completed" : "unknown";
  const status = stage?.status === "stuck" ? "failed" : stage?.status || answered;
  return { user: digestUser(messages), steps, status };
}

function digestPart({ kind }: Part): DigestPart[] {
  if (kind?.$case === "text" || kind?.$case === "refusal") return [{ kind: { $case: "text", value: kind.value } }];
  if (kind?.$case !== "media") return [];
  const type = /^(image|audio)\//.exec(kind.value.mimeType)?.[1] ?? "document";
  return [{ kind: { $case: "unavailable", value: type } }];
}
