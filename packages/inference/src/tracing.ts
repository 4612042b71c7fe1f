import { modelName } from "@turnpike/contracts/candidates";
import type { Attributes, Span, Tracer } from "@turnpike/nats";
import type { CallResult, ProviderCall } from "@turnpike/providers";

// Spans follow OpenTelemetry's GenAI conventions, without any of their opt-in content.

export function startSpan(tracer: Tracer, { candidates: [first], request }: ProviderCall): Span {
  const operation = request.transcription ? "transcribe" : "chat";
  return tracer.start(`${operation} ${first?.model}`, "client", {
    "gen_ai.operation.name": operation,
    "gen_ai.provider.name": first?.provider,
    "gen_ai.request.model": first?.model,
    "gen_ai.request.max_tokens": request.maxTokens,
  });
}

export function endSpan(span: Span, result: CallResult): void {
  span.set(attributesOf(result));
  span.end(result.ok ? undefined : result.failure.code);
}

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
