import { modelName } from "@turnpike/contracts/candidates";
import type { Attributes } from "@turnpike/log";
import { type CallResult, createModels, type Models } from "@turnpike/models";
import { attemptCounter } from "./metrics/attempts.ts";
import type { ServiceContext } from "./service.ts";

const DAY_MS = 86_400_000;

/** Models whose cooldowns and rate limits all replicas share, and whose calls are counted and traced. */
export async function openModels({ config, bus, metrics }: ServiceContext): Promise<Models> {
  const models = createModels({ config, shared: await bus.keyValue("PROVIDERS", DAY_MS) });
  const count = attemptCounter(metrics);
  return {
    ...models,
    async call(call) {
      const [first] = call.candidates;
      const span = bus.nats.tracer?.start(`chat ${first?.model}`, "client", {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": first?.provider,
        "gen_ai.request.model": first?.model,
        "gen_ai.request.max_tokens": call.request.maxTokens,
      });
      const result = await models.call(call);
      result.attempts.forEach(count);
      span?.set(attributesOf(result));
      span?.end(result.ok ? undefined : result.failure.code);
      return result;
    },
  };
}

/** In OpenTelemetry's GenAI conventions, without any of their opt-in content. */
function attributesOf(result: CallResult): Attributes {
  const tries = result.attempts.map(({ candidate, outcome }) => `${modelName(candidate)}: ${outcome}`);
  if (!result.ok) return { "turnpike.attempts": tries };
  const { candidate, usage, finish } = result;
  return {
    "turnpike.attempts": tries,
    "gen_ai.provider.name": candidate.provider,
    "gen_ai.response.model": candidate.model,
    "gen_ai.response.finish_reasons": [finish],
    "gen_ai.usage.input_tokens": usage.inputTokens,
    "gen_ai.usage.output_tokens": usage.outputTokens,
    "gen_ai.usage.cache_read.input_tokens": usage.cacheReadTokens,
  };
}
