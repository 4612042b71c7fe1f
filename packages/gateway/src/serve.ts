import type { Candidate } from "@turnpike/contracts/attempt";
import { Purpose } from "@turnpike/contracts/event";
import type { ModelExchange } from "@turnpike/http";
import { storeMedia } from "@turnpike/log";
import { readPrompt } from "@turnpike/protocols";
import { forCaller } from "@turnpike/service";
import { relayOrder } from "@turnpike/session";
import { hintsOf } from "./clients.ts";
import { conversationOf } from "./conversation.ts";
import { type Course, type Step, setCourse } from "./course.ts";
import { Delivery } from "./delivery.ts";
import { newMessages, type Served, sideEntry, stepEntry, withoutQuotes } from "./evidence.ts";
import { errorOfCall } from "./failures.ts";
import type { GatewayContext } from "./gateway.ts";
import { History } from "./history.ts";
import { identify } from "./identify.ts";
import { awaitPlan } from "./model-list.ts";
import { sizeOf } from "./size.ts";

export async function serve(context: GatewayContext, exchange: ModelExchange): Promise<void> {
  using delivery = new Delivery(exchange, context.journals);
  try {
    await relay(context, exchange, delivery);
  } catch (error) {
    if (!exchange.signal.aborted) delivery.fail(forCaller(error, context));
  }
}

/** One gateway request: recognise it, choose its candidates, relay the answer, and record what was new. */
async function relay(context: GatewayContext, exchange: ModelExchange, delivery: Delivery): Promise<void> {
  const { models, journals } = context;
  const { request, response, caller, signal, protocol, body, sources } = exchange;
  const startedMs = Date.now();
  const plan = context.plans.store.find(exchange.model, 0) ?? (await awaitPlan(context, exchange.model));
  const prompt = readPrompt(protocol, body);
  await context.limits.admit(caller.tenant);
  const hints = hintsOf(exchange, prompt);
  const history = new History(conversationOf(prompt.messages));
  const identity = identify(exchange, hints, history);
  response.setHeader("x-turnpike-session", identity.address.sessionId);

  const journal = journals.of(identity.address);
  const step = { plan, identity, journal, history, promptId: hints.promptId ?? "", signal };
  const course = hints.purpose === Purpose.STEP ? await setCourse(context, step) : undefined;
  const candidates = course ? relayOrder(course.stage) : sideCandidates(context, step, hints.purpose);
  const described = candidates.map((candidate) => models.describe(candidate));
  const size = sizeOf(prompt, described, course?.relation);
  const { untranslatable } = body.gaps;
  const result = await models.call({
    candidates,
    request: { inputTokens: size.tokens, ...prompt },
    original: { protocol: protocol.name, body: body.json, sources, headers: request.headers, untranslatable },
    signal,
    listener: delivery,
    // The client retries by itself, and the two would multiply.
    patienceMs: 0,
  });

  const recorded = plan.plan.omitsContent ? withoutQuotes(result) : result;
  const served = { result: recorded, sender: caller.key, startedMs, promptBytes: size.bytes };
  await journals.attend(
    course ? recordStep(context, step, course, served) : journal.write(sideEntry(identity, hints.purpose, recorded)),
  );
  if (!result.ok) throw errorOfCall(result, protocol, size.tokens, described);
  delivery.finish(result);
}

/** A side call asks no decider. A summary goes first to the model that has the history in its cache. */
function sideCandidates({ plans }: GatewayContext, { plan, journal }: Step, purpose: Purpose): readonly Candidate[] {
  const stage = purpose === Purpose.SUMMARY ? journal.find(() => true)?.stage : undefined;
  const isCurrent = stage?.decision?.plan === plan.name && stage.decision.version === plan.version;
  return isCurrent ? relayOrder(stage) : plans.candidates(plan.name);
}

async function recordStep({ bus }: GatewayContext, step: Step, course: Course, served: Served) {
  if (step.plan.plan.omitsContent) return step.journal.write(stepEntry(step, course, served, undefined));
  const added = [];
  for (const { role, parts } of newMessages(step.history, course)) {
    const stored = storeMedia(bus, step.identity.address, parts);
    // While the object store is away the media stays inline, because the write is tried again and this is not.
    added.push({ role, parts: stored instanceof Promise ? await stored.catch(() => parts) : stored });
  }
  return step.journal.write(stepEntry(step, course, served, added));
}
