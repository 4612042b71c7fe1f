import { z } from "zod";
import type { Conversion } from "./conversion.ts";
import type { Setting } from "./setting.ts";

const PROTOCOLS = new Map<unknown, string>([
  ["openai-completions", "openai-chat"],
  ["openai-responses", "openai-responses"],
  ["anthropic-messages", "anthropic"],
  ["ollama", "openai-chat"],
]);

const fromEnvironment = z.object({ source: z.literal("env"), id: z.string() });

export function convertProviders(root: Setting, conversion: Conversion): void {
  for (const source of root.at("models").at("providers").children()) {
    const api = source.at("api").take();
    if (api !== undefined && !PROTOCOLS.has(api)) {
      conversion.refuse(source, `Turnpike does not speak the protocol "${api}"`);
      continue;
    }
    const models = source.at("models").children();
    const provider = {
      protocol: PROTOCOLS.get(api),
      baseUrl: baseUrlOf(source.at("baseUrl").take(), api),
      apiKey: secretOf(source.at("apiKey")),
      headers: source.at("headers").take(),
      models: models.length > 0 ? Object.fromEntries(models.map(modelEntry)) : undefined,
    };
    conversion.offer(source, { providers: { ...conversion.config.providers, [source.key]: provider } });
  }
}

/** Appends /v1 for Anthropic and Ollama. OpenClaw writes their URLs without the version, but Turnpike needs it. */
function baseUrlOf(written: unknown, api: unknown): unknown {
  if (typeof written !== "string" || (api !== "anthropic-messages" && api !== "ollama")) return written;
  return `${written.replace(/(\/v1)?\/*$/, "")}/v1`;
}

/** Converts a secret: a string stays as it is, and a reference to an environment variable becomes `${NAME}`. */
export function secretOf(source: Setting): unknown {
  const variable = fromEnvironment.safeParse(source.value).data?.id;
  if (!variable) return typeof source.value === "string" ? source.take() : undefined;
  source.take();
  return `\${${variable}}`;
}

function modelEntry(source: Setting): [unknown, object] {
  const cost = source.at("cost");
  const prices = ["input", "output", "cacheRead", "cacheWrite"].map((kind) => [kind, cost.at(kind).take()]);
  const input = source.at("input").take();
  const model = {
    contextWindow: source.at("contextWindow").take(),
    maxTokens: source.at("maxTokens").take(),
    // OpenClaw writes zeros for an unknown price, and such a model must not be treated as free.
    price: prices.some(([, usd]) => usd) ? Object.fromEntries(prices) : undefined,
    images: Array.isArray(input) ? input.includes("image") : undefined,
  };
  return [source.at("id").take(), model];
}
