import type { Candidate } from "@turnpike/contracts/attempt";
import { Purpose } from "@turnpike/contracts/event";
import type { GatewaySession } from "@turnpike/contracts/state";
import type { ModelExchange } from "@turnpike/http";
import type { CallResult } from "@turnpike/models";
import { type Prompt, readPrompt } from "@turnpike/protocols";
import type { NamedPlan } from "@turnpike/routing";
import { forCaller } from "@turnpike/service";
import { relayOrder } from "@turnpike/session";
import { hintsOf } from "./clients.ts";
import type { GatewayContext } from "./context.ts";
import { conversationOf } from "./conversation.ts";
import { decisionFor } from "./decision.ts";
import { Delivery } from "./delivery.ts";
import { findStage } from "./evolve.ts";
import { errorOfCall } from "./failures.ts";
import { History } from "./history.ts";
import { identify } from "./identify.ts";
import { sideCallInput, stepInput } from "./input.ts";
import { awaitPlan } from "./model-list.ts";
import { routeStep } from "./route.ts";
import { sizeOf } from "./size.ts";

export async function serve(context: GatewayContext, exchange: ModelExchange): Promise<void> {
  using delivery = new Delivery(exchange, context.backlog);
  try {
    await answer(context, exchange, delivery);
  } catch (error) {
    if (!exchange.signal.aborted) delivery.fail(forCaller(error, context));
  }
}

/** One gateway request: recognise it, choose its candidates, pass the answer on, and record what was new. */
async function answer(context: GatewayContext, exchange: ModelExchange, delivery: Delivery): Promise<void> {
  const { models, plans, sessions } = context;
  const { response, caller, signal, protocol, body } = exchange;
  const startedMs = Date.now();
  context.backlog.admit();
  const plan = plans.store.find(exchange.model, 0) ?? (await awaitPlan(context, exchange.model));
  const prompt = readPrompt(protocol, body);
  await context.limits.admit(caller.tenant);
  const hints = hintsOf(exchange, prompt);
  const history = new History(conversationOf(prompt.messages));
  const { address, info, isNamed } = identify(exchange, hints, history);
  response.setHeader("x-turnpike-session", address.sessionId);

  const step = { plan, history, promptId: hints.promptId ?? "", isNamed };
  const isStep = hints.purpose === Purpose.STEP;
  const state = isStep
    ? await sessions.stateFor(address, history, plan.plan.decider !== undefined)
    : sessions.cached(address);
  const route = isStep ? routeStep(state, step) : undefined;
  const decision = route && (await decisionFor(plans, address, step, route, signal));
  const candidates = route
    ? relayOrder(route.stage.isNew ? { decision, answeredBy: [] } : route.stage.current)
    : sideCandidates(context, state, plan, hints.purpose);
  const described = candidates.map((candidate) => models.describe(candidate));
  const size = sizeOf(prompt, described, route?.relation);
  const result = await callModel(context, exchange, candidates, { inputTokens: size.likely, ...prompt }, delivery);

  const call = {
    session: info,
    result,
    omitsContent: Boolean(plan.plan.omitsContent),
    sender: caller.key,
    startedMs,
    endedMs: Date.now(),
    promptBytes: size.bytes,
  };
  await sessions.record(address, route ? stepInput(step, route, decision, call) : sideCallInput(hints.purpose, call));
  if (!result.ok) throw errorOfCall(result, protocol, size.likely, described);
  delivery.finish(result);
}

function callModel(
  { models }: GatewayContext,
  { request: { headers }, protocol, body, sources, signal }: ModelExchange,
  candidates: readonly Candidate[],
  request: Prompt & { inputTokens: number },
  listener: Delivery,
): Promise<CallResult> {
  const { untranslatable } = body.gaps;
  const original = { protocol: protocol.name, body: body.json, sources, headers, untranslatable };
  // The client retries by itself, and retries here would multiply its own.
  return models.call({ candidates, request, original, signal, listener, patienceMs: 0 });
}

/** A side call asks no decider. A summary goes first to the model that has the history in its cache. */
function sideCandidates(
  { plans }: GatewayContext,
  state: GatewaySession,
  plan: NamedPlan,
  purpose: Purpose,
): readonly Candidate[] {
  const stage = purpose === Purpose.SUMMARY ? findStage(state, state.requests.at(-1)?.stage ?? 0) : undefined;
  const isCurrent = stage?.decision?.plan === plan.name && stage.decision.version === plan.version;
  return isCurrent ? relayOrder(stage) : plans.candidates(plan.name);
}
