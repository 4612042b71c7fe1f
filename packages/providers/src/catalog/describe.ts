import type { Environment, Providers } from "@turnpike/config";
import { wellKnown } from "../well-known.ts";
import { type CatalogEntry, efforts, type Price } from "./entry.ts";
import snapshot from "./snapshot.json" with { type: "json" };

type Override = NonNullable<Providers[string]["models"]>[string];

export interface ModelInfo {
  readonly contextWindow: number;
  /** The room to keep for an answer, and the limit sent when a request names none. */
  readonly maxTokens: number;
  /** The most that a request may ask for. */
  readonly outputLimit: number;
  /** Nothing is known of the model, so its limits are a guess and only the provider refuses a request. */
  readonly assumed: boolean;
  /** Absent when unknown. */
  readonly price: Price | undefined;
  readonly tools: boolean;
  readonly images: boolean;
  /** The reasoning efforts that it accepts: none if it does not reason, and absent when unknown. */
  readonly efforts: readonly string[] | undefined;
  readonly fixedSampling: boolean;
  readonly systemFirst: boolean;
  readonly requestsPerMinute: number | undefined;
}

const catalog: Readonly<Record<string, CatalogEntry>> = snapshot.models;
const makers = ["anthropic", "openai", "google", "deepseek", "mistral", "xai", "moonshotai"];

const scripted: Record<string, Partial<CatalogEntry>> = {
  small: { window: 32_000, output: 4096, price: { input: 0.1, output: 0.4 } },
  large: { window: 200_000, output: 8192, price: { input: 3, output: 15 } },
};

const DEFAULT_MAX_TOKENS = 8192;
/** Some models can fill their whole window with an answer. Reserving that much would leave no room for history. */
const MAX_RESERVE = 32_000;

function lookUp(vendor: string | undefined, model: string): Partial<CatalogEntry> {
  if (vendor === "scripted") return scripted[model] ?? {};
  const find = (maker: string | undefined) =>
    catalog[`${maker}/${model}`] ?? catalog[`${maker}/${model.replace(/-\d{4}-?\d\d-?\d\d$/, "")}`];
  if (vendor) return find(wellKnown.get(vendor)?.catalog) ?? {};
  // Behind another address, a well-known model keeps its limits, but its price is the reseller's.
  return { ...makers.map(find).find(Boolean), price: undefined };
}

/** Ollama drops, without an error, whatever exceeds the server's own window, so that is never left to a guess. */
function ollama({ maxTokens }: Override, env: Environment): Partial<CatalogEntry> {
  return { window: Number(env.OLLAMA_CONTEXT_LENGTH) || (maxTokens ? undefined : 4096), efforts: "" };
}

export function describeModel(
  vendor: string | undefined,
  model: string,
  override: Override,
  env: Environment,
): ModelInfo {
  const entry = vendor === "ollama" ? ollama(override, env) : lookUp(vendor, model);
  const window = override.contextWindow ?? entry.window;
  const maxTokens =
    override.maxTokens ??
    Math.min(entry.output ?? DEFAULT_MAX_TOKENS, MAX_RESERVE, Math.ceil((window ?? Infinity) / 4));
  const listed = entry.efforts?.split(" ").filter(Boolean);
  const overridden = override.reasoning ? efforts : [];
  return {
    contextWindow: window ?? 4 * maxTokens,
    maxTokens,
    outputLimit: override.maxTokens ?? entry.output ?? Infinity,
    assumed: !window && !override.maxTokens,
    price: override.price ?? entry.price,
    tools: override.tools ?? true,
    images: override.images ?? entry.images ?? true,
    efforts: override.reasoning === undefined ? listed : overridden,
    fixedSampling: entry.fixedSampling ?? false,
    systemFirst: entry.systemFirst ?? false,
    requestsPerMinute: override.requestsPerMinute,
  };
}

/** The least effort that the model accepts at or above `wanted`, else its highest. Other words go as they are. */
export function nearestEffort(wanted: string, accepted: readonly string[] | undefined): string {
  const effort = wanted === "off" ? "none" : wanted;
  const rank = efforts.indexOf(effort);
  if (!accepted) return effort;
  if (rank < 0 && accepted.length > 0) return effort;
  return accepted.find((other) => efforts.indexOf(other) >= rank) ?? accepted.at(-1) ?? "";
}
