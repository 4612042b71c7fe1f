import { TurnpikeError } from "@turnpike/contracts/error";
import { Hooks } from "@turnpike/hooks";
import { type CallResult, createModels, type Models } from "@turnpike/providers";
import type { ServiceContext } from "@turnpike/service-kit";
import { withAllowedCandidates } from "./allowed.ts";
import { applyBeforeModel, withAfterModel } from "./hooks.ts";
import { LedgerMeter } from "./meter.ts";
import { attemptCounter } from "./metrics.ts";
import type { ModelCall, ModelCallResult } from "./model-call.ts";
import { endSpan, startSpan } from "./tracing.ts";

const DAY_MS = 86_400_000;

/** The only way to a model. Nothing else sends a request to a provider, except the operator's tests in probe.ts. */
export interface Inference extends Pick<Models, "describe" | "health"> {
  /**
   * Makes one model call, for any purpose. It asks the hooks, and then tries the candidates in order. Each attempt is
   * reserved against the budgets of its tenant and its caller, counted in the metrics and charged to the ledger.
   *
   * ```ts
   * const result = await inference.call({ address, origin, candidates, request, signal });
   * if (!result.ok) console.log(result.failure.code); // "hook_denied", "budget_spent", "overloaded" and so on
   * ```
   *
   * A failure is a result. It rejects only with what one of the caller's own callbacks threw.
   */
  call(call: ModelCall): Promise<ModelCallResult>;
  /** Ends the calls in flight as aborted, and stores their charges. */
  close(): Promise<void>;
}

export async function openInference(context: ServiceContext): Promise<Inference> {
  const { config, bus, ledger, metrics } = context;
  // Replicas share cooldowns and rate limits through this bucket.
  const models = createModels({ config, asksServers: true, shared: await bus.keyValue("PROVIDERS", DAY_MS) });
  const hooks = new Hooks(context);
  const countAttempt = attemptCounter(metrics);
  const { tracer } = bus.nats;
  const stopListening = forgetErasedFiles(bus);

  async function send(call: ModelCall): Promise<CallResult> {
    const found = ledger.budgetsOf(call.address.tenant, call.origin.key);
    const budgets = found instanceof Promise ? await found.catch((error: TurnpikeError) => error) : found;
    if (budgets instanceof TurnpikeError) {
      return { ok: false, attempts: [], failure: { code: budgets.code, message: budgets.message } };
    }
    const request = call.render ? await call.render(call.request) : call.request;
    const meter = new LedgerMeter(ledger, call, budgets);
    const sent = { ...call, request, meter };
    const span = tracer && startSpan(tracer, sent);
    const result = await models.call(sent);
    call.onEnd?.();
    result.attempts.forEach(countAttempt);
    if (span) endSpan(span, result);
    // The charge is sent to the log no later than the answer, so a crash cannot keep the answer and lose its cost.
    await meter.charged;
    return result;
  }

  return {
    describe: models.describe,
    health: models.health,
    async call(asked) {
      const given = withAllowedCandidates(config, asked);
      if ("code" in given) return { ok: false, attempts: [], failure: given };
      const { origin } = given;
      const asksHooks = !given.hasPassedHooks && hooks.has("beforeModel", origin);
      const call = asksHooks ? await applyBeforeModel(hooks, given) : given;
      if ("code" in call) return { ok: false, attempts: [], failure: call };
      const sending = hooks.has("afterModel", origin) ? withAfterModel(hooks, call, send) : send(call);
      return call === given ? sending : { ...(await sending), rewritten: call.request };
    },
    async close() {
      stopListening();
      await models.close();
      await ledger.drain();
    },
  };
}

/** Has this process drop what it has made from a session's files when the session is erased. Returns how to stop. */
export function forgetErasedFiles({ live }: ServiceContext["bus"]) {
  return live.onNotification("converters", async (erased) =>
    (await import("@turnpike/media/converter")).forgetSession(erased),
  );
}
