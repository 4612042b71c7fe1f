import type { BranchActivated, HistoryTrimmed } from "@turnpike/contracts/event";
import type { Tree } from "@turnpike/contracts/inbound";
import { Role, type ToolCall } from "@turnpike/contracts/message";
import type { Node } from "@turnpike/contracts/node";
import { callerOf } from "@turnpike/contracts/origin";
import { callsOf, resultsOf } from "@turnpike/contracts/parts";
import type { SessionState, Turn } from "@turnpike/contracts/state";
import { branchOf, pathTo } from "./context/branch.ts";
import { MAX_RESULT_LIMIT, shortenResults } from "./context/shorten.ts";
import { addToolUse, toolUseOf } from "./stage-reducer.ts";

export function addNode(state: SessionState, node: Node): SessionState {
  const next = { ...state, leafId: node.id, lastNode: state.lastNode + 1 };
  if (node.sender) next.payer = callerOf(node.sender, state.info).key;
  if (node.message?.role === Role.SYSTEM) return compact(next, node);
  next.context = [...state.context, forContext(node)];
  switch (node.message?.role) {
    case Role.USER:
      return joinTurn(next, node.messageId);
    case Role.ASSISTANT:
      return openCalls(next, node);
    default:
      return closeCall(joinTurn(next, node.messageId), node);
  }
}

export function activateBranch(state: SessionState, { branch, kept }: BranchActivated): SessionState {
  return {
    ...state,
    leafId: branch?.leafId ?? "",
    summary: kept === undefined ? branch?.summary : state.summary,
    context: [...state.context.slice(0, kept ?? 0), ...(branch?.nodes.map(forContext) ?? [])],
    // If the branch ends among the hidden nodes, unhide them, or the model would see nothing.
    hidden: state.hidden < (kept ?? 0) ? state.hidden : 0,
  };
}

export function importTree(state: SessionState, { nodes, leafId }: Tree): SessionState {
  let { lastNode, lastTurn } = state;
  for (const { id, turn } of nodes) {
    // New ids must not collide with the ids in a tree that Turnpike itself exported.
    lastNode = Math.max(lastNode, Number(/^n(\d{1,9})$/.exec(id)?.[1] ?? 0));
    lastTurn = Math.max(lastTurn, turn);
  }
  return activateBranch({ ...state, lastNode, lastTurn }, { branch: branchOf(pathTo(nodes, leafId)) });
}

export function trimHistory(state: SessionState, { nodes, retained }: HistoryTrimmed): SessionState {
  const hidden = state.hidden + nodes;
  return rebuilt(retained ? { ...state, hidden } : { ...state, hidden: 0, context: state.context.slice(hidden) });
}

/** Shortens huge tool results for the state, to the most that a request could hold. The log keeps them whole. */
function forContext(node: Node): Node {
  const message = node.message && shortenResults(node.message, MAX_RESULT_LIMIT);
  return message === node.message ? node : { ...node, message };
}

function compact(state: SessionState, summary: Node): SessionState {
  const firstKept = state.context.findIndex(({ id }) => id === summary.firstKeptId);
  const covered = firstKept < 0 ? state.context.length : firstKept;
  const hidden = Math.max(0, state.hidden - covered);
  return rebuilt({ ...state, summary, context: state.context.slice(covered), hidden });
}

function rebuilt(state: SessionState): SessionState {
  return state.turn ? { ...state, turn: { ...state.turn, rebuilt: true } } : state;
}

function joinTurn(state: SessionState, messageId: string): SessionState {
  const { turn, queue } = state;
  if (!turn || !messageId || turn.messageIds.includes(messageId)) return state;
  return {
    ...state,
    queue: queue.filter((waiting) => waiting.messageId !== messageId),
    turn: {
      ...turn,
      messageIds: [...turn.messageIds, messageId],
      // Each message gets its own required call and its own second try.
      ...(turn.options && { hasCalledRequiredTool: undefined, rejection: undefined }),
    },
  };
}

function openCalls(state: SessionState, node: Node): SessionState {
  const { turn, stage, context } = state;
  const calls = callsOf(node.message?.parts);
  if (!turn || !stage || calls.length === 0) return state;
  const earlier = context
    .filter((other) => other.turn === node.turn && other.id !== node.id)
    .flatMap((other) => callsOf(other.message?.parts));
  return {
    ...state,
    turn: {
      ...turn,
      calls: calls.map((call) => ({ call, deadlineMs: 0 })),
      ...(calls.some((call) => isRequired(turn, call)) && { hasCalledRequiredTool: true }),
    },
    stage: addToolUse(stage, toolUseOf(calls, earlier, [])),
  };
}

/** Whether a call is what the turn's tool choice requires. A caller that declares tools expects a call of one of those. */
function isRequired({ options, callerTools }: Turn, { name }: ToolCall): boolean {
  if (options?.toolChoice !== "required") return false;
  if (options.toolName) return name === options.toolName;
  const declared = callerTools.flatMap(({ tools }) => tools);
  return declared.length === 0 || declared.some((tool) => tool.name === name);
}

function closeCall(state: SessionState, node: Node): SessionState {
  const { turn, stage } = state;
  const [result] = resultsOf(node.message?.parts);
  if (!turn || !stage || !result) return state;
  const calls = turn.calls.filter(({ call }) => call?.id !== result.callId);
  return { ...state, turn: { ...turn, calls }, stage: addToolUse(stage, toolUseOf([], [], [result])) };
}
