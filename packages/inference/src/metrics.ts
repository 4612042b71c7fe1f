import type { Attempt } from "@turnpike/contracts/attempt";
import { modelName } from "@turnpike/contracts/candidates";
import { Counter, Histogram, type Registry } from "prom-client";

type CountAttempt = (attempt: Attempt) => void;

const SECONDS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180];
/** Under `up`, several services call models and share one registry. */
const counters = new WeakMap<Registry, CountAttempt>();

export function attemptCounter(registry: Registry): CountAttempt {
  const count = counters.get(registry) ?? register(registry);
  counters.set(registry, count);
  return count;
}

function register(registry: Registry): CountAttempt {
  const metric = (name: string, help: string, ...labels: string[]) => {
    return { name: `turnpike_model_${name}`, help, labelNames: ["model", ...labels], registers: [registry] };
  };
  const duration = new Histogram({ ...metric("attempt_seconds", "Calls to a model.", "outcome"), buckets: SECONDS });
  const firstToken = new Histogram({
    ...metric("first_token_seconds", "Until a model's first token."),
    buckets: SECONDS,
  });
  const tokens = new Counter(metric("tokens_total", "Tokens. The input includes the cached.", "type"));
  const cost = new Counter(metric("cost_usd_total", "What the calls with a known price cost."));
  return ({ candidate, outcome, usage, costUsd, durationMs, firstTokenMs }) => {
    if (outcome === "skipped") return;
    const model = modelName(candidate);
    duration.observe({ model, outcome }, durationMs / 1000);
    if (outcome === "ok") firstToken.observe({ model }, firstTokenMs / 1000);
    if (costUsd) cost.inc({ model }, costUsd);
    if (!usage) return;
    tokens.inc({ model, type: "input" }, usage.inputTokens);
    tokens.inc({ model, type: "output" }, usage.outputTokens);
    if (usage.cacheReadTokens) tokens.inc({ model, type: "cached" }, usage.cacheReadTokens);
  };
}
