import type { SessionState } from "@turnpike/contracts/state";
import type { HistoryLimit, ModelLimits, Policy } from "../policy.ts";
import { nextTurnStart, turnStart } from "./boundaries.ts";
import { type AssembledPrompt, assemble, isGroup } from "./prompt.ts";
import { MAX_RESULT_LIMIT, MIN_RESULT_LIMIT } from "./shorten.ts";
import { byteLength, type EstimateOptions, estimateTokens, measureMessage, type TokenEstimate } from "./tokens.ts";

/** The tokens that a request may hold: the window, less the reserve for the answer. */
export function inputTokenLimit({ contextWindow, maxTokens }: ModelLimits): number {
  return contextWindow - maxTokens;
}

/** A prompt's estimate, with the tokens of each message of its history. */
type Weights = TokenEstimate & { readonly history: readonly number[] };

/** How full a request is. The background summary, the check before a call and the retry after overflow all use it. */
export interface ContextLoad {
  readonly prompt: AssembledPrompt;
  readonly weights: Weights;
  readonly resultLimit: number;
  /** The earlier turns are the first `messages` of the prompt's history. */
  readonly earlier: { readonly messages: number; readonly tokens: number };
  /** What no cut can remove: tools, system prompt, summary and the running turn. */
  readonly fixedTokens: number;
  /** What the earlier turns may take. */
  readonly historyLimit: HistoryLimit;
  /** The earlier turns as a share of their room. */
  readonly pressure: number;
}

/** The running turn's tool results are shortened until it takes no more than this share of the budget. */
const TURN_SHARE = 0.75;
/** After an overflow, the request shrinks to this share of the one that was refused. */
const RETRY_SHARE = 0.6;
/** A bound in bytes is good enough while it can be wrong by no more than this share of the request. */
const TOLERANCE = 0.1;
/** Above this share of a model's budget, a request is near its limit and a bound no longer does. */
const NEAR = 0.7;

export interface LoadOptions {
  readonly lastWords?: string | undefined;
  /** The budget of the smallest candidate, which a loose bound must not rule out. */
  readonly smallest?: number;
}

export function loadOf(
  state: SessionState,
  policy: Policy,
  tokenLimit: number,
  options: LoadOptions = {},
): ContextLoad {
  const { lastWords, smallest = tokenLimit } = options;
  const measure = (resultLimit: number): ContextLoad => {
    const prompt = assemble(state, policy, { resultLimit, from: state.hidden, lastWords });
    const loadFor = (estimate: TokenEstimate) => divide(state, policy, tokenLimit, resultLimit, prompt, estimate);
    const isBoundEnough = (bound: TokenEstimate) => {
      const { total, unreported } = bound;
      if (total > smallest) return false;
      if (unreported <= TOLERANCE * total) return true;
      // Even dense text takes about two bytes a token.
      if (total - unreported / 2 > NEAR * smallest) return false;
      const { earlier, historyLimit } = loadFor(bound);
      return earlier.tokens <= policy.agent.compaction.threshold * historyLimit.maxTokens;
    };
    return loadFor(
      estimatePrompt(state, policy, prompt, {
        needsCount: (bound) => !isBoundEnough(bound),
        // An imported history can be many times what a request holds, and it is estimated again after each summary.
        countSinglyUpTo: (bound) => Math.min(tokenLimit, loadFor(bound).fixedTokens + capOf(state, policy).maxTokens),
      }),
    );
  };
  let load = measure(Math.max(MIN_RESULT_LIMIT, Math.min(tokenLimit, MAX_RESULT_LIMIT)));
  const crowded = () => load.fixedTokens > TURN_SHARE * tightened(tokenLimit, state, load.weights);
  while (crowded() && (state.turn?.steps ?? 0) > 0 && load.resultLimit >= 2 * MIN_RESULT_LIMIT) {
    load = measure(Math.floor(load.resultLimit / 2));
  }
  return load;
}

/** The load as a person should read it: counted, where `loadOf` may settle for a bound. */
export function exactLoad(state: SessionState, policy: Policy, tokenLimit: number): ContextLoad {
  const { prompt, resultLimit } = loadOf(state, policy, tokenLimit);
  const estimate = estimatePrompt(state, policy, prompt, { needsCount: () => true, countSinglyUpTo: () => tokenLimit });
  return divide(state, policy, tokenLimit, resultLimit, prompt, estimate);
}

function estimatePrompt(
  { anchor }: SessionState,
  { countTokens }: Policy,
  { tools, system, history, nodes, ending }: AssembledPrompt,
  options: Pick<EstimateOptions, "needsCount" | "countSinglyUpTo">,
): TokenEstimate {
  const messages = system ? [system, ...history, ...ending] : [...history, ...ending];
  const usageOf = (index: number) => nodes[system ? index - 1 : index]?.usage;
  return estimateTokens({ messages, tools }, { countTokens, anchor, usageOf, ...options });
}

function divide(
  state: SessionState,
  policy: Policy,
  tokenLimit: number,
  resultLimit: number,
  prompt: AssembledPrompt,
  estimate: TokenEstimate,
): ContextLoad {
  const { nodes, system } = prompt;
  const first = system ? 1 : 0;
  const weights = { ...estimate, history: estimate.messages.slice(first, first + nodes.length) };
  const messages = state.turn ? turnStart(nodes, nodes.length - 1) : nodes.length;
  const tokens = sum(weights.history, 0, messages);
  const fixedTokens = weights.total - tokens;
  const cap = capOf(state, policy);
  const maxTokens = Math.max(0, Math.min(cap.maxTokens, tightened(tokenLimit, state, weights) - fixedTokens));
  const pressure = messages === 0 ? 0 : Math.max(tokens / maxTokens, messages / cap.maxMessages);
  const historyLimit = { maxMessages: cap.maxMessages, maxTokens };
  return { prompt, weights, resultLimit, earlier: { messages, tokens }, fixedTokens, historyLimit, pressure };
}

/** Right after an answer, the provider's count alone usually shows that the history is under a share of its room. */
export function isPlainlyUnder(share: number, state: SessionState, policy: Policy, tokenLimit: number): boolean {
  const { anchor, context } = state;
  const { maxMessages, maxTokens } = capOf(state, policy);
  const tokens = anchor ? anchor.tokens + measureMessage(context.at(-1)?.message, byteLength) : Infinity;
  return tokens < share * Math.min(tokenLimit, maxTokens) && context.length < share * maxMessages;
}

function capOf(state: SessionState, policy: Policy): HistoryLimit {
  return policy.agent.history[isGroup(state) ? "group" : "dm"];
}

/** An overflow shows that the estimate or the configured window is wrong, so the retry goes by size alone. */
function tightened(tokenLimit: number, { turn }: SessionState, { total, bytes }: Weights): number {
  return turn?.refusedBytes ? Math.min(tokenLimit, (RETRY_SHARE * turn.refusedBytes * total) / bytes) : tokenLimit;
}

/**
 * The safe cut: how many of the oldest messages to remove, in whole turns. It keeps the turns that hold the newest
 * `wanted` messages, as far as they stay under `share` of the room.
 */
export function safeCut(
  { prompt, weights, earlier, historyLimit }: ContextLoad,
  wanted: number,
  share: number,
): number {
  let cut = turnStart(prompt.nodes, earlier.messages - wanted);
  let kept = sum(weights.history, cut, earlier.messages);
  while (cut < earlier.messages) {
    if (kept < share * historyLimit.maxTokens && earlier.messages - cut < share * historyLimit.maxMessages) break;
    const next = nextTurnStart(prompt.nodes, cut);
    kept -= sum(weights.history, cut, next);
    cut = next;
  }
  return cut;
}

function sum(values: readonly number[], from: number, to: number): number {
  let total = 0;
  for (let index = from; index < to; index++) total += values[index] ?? 0;
  return total;
}
