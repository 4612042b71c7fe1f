import { type AnswerKey, readPrompt, withProviderIds } from "@turnpike/client-protocols";
import { beforeHeavyWork } from "@turnpike/concurrency";
import type { Candidate } from "@turnpike/contracts/attempt";
import { Purpose } from "@turnpike/contracts/event";
import { purposeName } from "@turnpike/contracts/origin";
import type { GatewaySession } from "@turnpike/contracts/state";
import type { ModelExchange } from "@turnpike/http";
import type { OriginalRequest } from "@turnpike/providers";
import type { NamedPlan } from "@turnpike/routing";
import { forCaller } from "@turnpike/service-kit";
import { failoverOrder } from "@turnpike/session";
import { AnswerWriter } from "./answer-writer.ts";
import { hintsOf } from "./clients.ts";
import type { GatewayContext } from "./context.ts";
import { conversationOf } from "./conversation.ts";
import { decisionFor } from "./decision.ts";
import { findStage } from "./evolve.ts";
import { errorOfCall } from "./failures.ts";
import { History } from "./history.ts";
import { type Identity, identify } from "./identify.ts";
import { sideCallInput, stepInput } from "./input.ts";
import { labelsOf } from "./labels.ts";
import { allowedPlanOf, awaitPlan } from "./model-list.ts";
import { routeStep } from "./route.ts";
import { sizeOf } from "./size.ts";
import { StoredResponse } from "./stored-response.ts";
import type { UnnamedSession } from "./unnamed-sessions.ts";

export async function serve(context: GatewayContext, exchange: ModelExchange): Promise<void> {
  using delivery = new AnswerWriter(exchange, context.backlog);
  try {
    await answer(context, exchange, delivery);
  } catch (error) {
    if (!exchange.signal.aborted) delivery.fail(forCaller(error, context));
  }
}

/** Handles one request: finds its session, chooses the candidates, relays the answer, and records what was new. */
async function answer(context: GatewayContext, exchange: ModelExchange, delivery: AnswerWriter): Promise<void> {
  const { inference, plans, sessions, unnamedSessions } = context;
  const { response, caller, signal, protocol, body } = exchange;
  const startedMs = Date.now();
  context.backlog.admit();
  const planName = caller.task?.plan ?? allowedPlanOf(context, caller, exchange.model);
  const plan = plans.store.find(planName, 0) ?? (await awaitPlan(context, caller, planName));
  await beforeHeavyWork(exchange.bytes);
  const prompt = readPrompt(protocol, body);
  // An external worker's calls count for the caller that gave it its task.
  const { key = caller.key, agent = "" } = caller.task?.origin ?? {};
  await context.limits.admit(caller.tenant, key);
  await beforeHeavyWork(exchange.bytes);
  const hints = hintsOf(exchange, prompt);
  const history = new History(conversationOf(prompt.messages));
  const labels = await labelsOf(context, exchange);
  const user = labels?.user ?? "";
  let unnamed: UnnamedSession | undefined;
  const identified = identify(context, exchange, hints);
  let session = identified instanceof Promise ? await identified : identified;
  if (!session && exchange.previous) session = await sessionEndingWith(context, caller.tenant, exchange.previous);
  if (!session) session = unnamed = await unnamedSessions.find({ caller, user }, history);
  const { address, session: info } = session;
  response.setHeader("x-turnpike-session", address.sessionId);

  await beforeHeavyWork(exchange.bytes);
  const step = { plan, history, promptId: hints.promptId ?? "" };
  const isStep = hints.purpose === Purpose.STEP;
  const state =
    isStep && !unnamed
      ? await sessions.stateFor(address, history, plan.plan.decider !== undefined)
      : sessions.cached(address);
  const route = isStep ? routeStep(state, step) : undefined;
  const purpose = purposeName(hints.purpose);
  const tags = labels && { values: labels.tags };
  const asked = { purpose, key, user, tags, agent, plan: plan.name, version: plan.version, category: "" };
  const cacheable = { ...prompt, original: { protocol: protocol.name, body: body.json } };
  const decision = route && (await decisionFor(plans, { address, origin: asked }, step, route, signal, cacheable));
  const origin = decision ? { ...asked, version: decision.version, category: decision.category } : asked;
  const candidates = route
    ? failoverOrder(route.stage.isNew ? { decision, answeredBy: [] } : route.stage.current)
    : sideCandidates(context, state, plan, hints.purpose);
  const described = candidates.map((candidate) => inference.describe(candidate));
  await beforeHeavyWork(exchange.bytes);
  const size = sizeOf(prompt, described, route?.relation);
  await beforeHeavyWork(exchange.bytes);
  const stored = route && StoredResponse.of(exchange, address.sessionId);
  delivery.key = stored?.key;
  const modelCall = {
    address,
    origin,
    candidates,
    request: { inputTokens: size.likely, ...prompt },
    original: originalOf(exchange, stored),
    signal,
    listener: delivery,
    compare: route && plans.comparison(route.stage.isNew ? { decision } : route.stage.current, cacheable),
    // The client does its own retries, and retries here would multiply them.
    maxRetryWaitMs: 0,
  };
  const result = await inference.call(modelCall);

  const endedMs = Date.now();
  const omitsContent = Boolean(plan.plan.omitsContent);
  const translated = result.ok && !delivery.isPassedThrough ? result.message.parts : undefined;
  const call = {
    session: info,
    labels,
    result,
    omitsContent,
    sender: caller.key,
    startedMs,
    endedMs,
    promptBytes: size.bytes,
    response: result.ok && stored ? await stored.record(translated, route?.relation, omitsContent) : undefined,
  };
  if (call.response) await beforeHeavyWork(call.response.stored.input.length);
  const stage = route?.stage.isNew === false ? route.stage.current : undefined;
  const onStored = context.sampler.offer({ call: modelCall, result, decision, stage, ownWords: conversationOf });
  const shadow = onStored && { onStored, bytes: exchange.bytes };
  const input = route ? { ...stepInput(step, route, decision, call), shadow } : sideCallInput(hints.purpose, call);
  await (unnamed && input.type === "RecordStep"
    ? unnamedSessions.record(unnamed, input)
    : sessions.record(address, input));
  if (!result.ok) throw errorOfCall(result, { protocol, tokens: size.likely, models: described });
  delivery.finish(result);
}

/**
 * Returns a response's session if that is its newest answer. An older one may be where an app starts all its users, so
 * the request that follows it gets a session of its own.
 */
async function sessionEndingWith(
  { bus, sessions }: GatewayContext,
  tenant: string,
  { sessionId, token }: AnswerKey,
): Promise<Identity | undefined> {
  const address = { tenant, sessionId };
  const [info, { requests }] = await Promise.all([bus.log.info(address), sessions.load(address)]);
  return info && requests.findLast(({ answer }) => answer)?.responseToken === token
    ? { address, session: info }
    : undefined;
}

function originalOf(exchange: ModelExchange, stored: StoredResponse | undefined): OriginalRequest {
  const { request, protocol, body, sources } = exchange;
  return {
    protocol: protocol.name,
    body: protocol.name === "openai-responses" ? withProviderIds(body.json) : body.json,
    sources,
    headers: request.headers,
    untranslatable: body.gaps.untranslatable,
    providerTools: body.gaps.providerTools,
    editReply: stored?.passedThrough.edit,
  };
}

/**
 * Chooses a side call's candidates without a decider. A summary goes first to the model that has the history cached.
 */
function sideCandidates(
  { plans }: GatewayContext,
  state: GatewaySession,
  plan: NamedPlan,
  purpose: Purpose,
): readonly Candidate[] {
  const stage = purpose === Purpose.SUMMARY ? findStage(state, state.requests.at(-1)?.stage ?? 0) : undefined;
  const isCurrent = stage?.decision?.plan === plan.name && stage.decision.version === plan.version;
  return isCurrent ? failoverOrder(stage) : plans.candidates(plan.name);
}
