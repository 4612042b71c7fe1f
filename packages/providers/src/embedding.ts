import type { Candidate } from "@turnpike/contracts/attempt";
import { textOf } from "@turnpike/contracts/parts";
import type { AnswerBuilder } from "./answer-builder.ts";
import { type ReportedCost, reportedCostOf } from "./billing.ts";
import type { ProviderCall } from "./call.ts";
import { adaptToCloud } from "./clouds/cloud.ts";
import { AttemptError, providerError } from "./errors.ts";
import { type Ineligible, type Prepared, withoutPrice } from "./prepare.ts";
import { bearer, type Json, listOf, type ReplyReader } from "./protocol.ts";
import { JSON_BODY, routeTo } from "./route.ts";
import type { Target } from "./target.ts";

const MAX_DIMENSIONS = 8192;

/** USD per million tokens, from each model's page at developers.openai.com. The catalog has only chat models. */
const OPENAI_PRICES = new Map([
  ["text-embedding-3-small", 0.02],
  ["text-embedding-3-large", 0.13],
  ["text-embedding-ada-002", 0.1],
]);

/** Builds the request for one vector per message, in the form of OpenAI's `/embeddings`. */
export function prepareEmbedding(call: ProviderCall, candidate: Candidate, listed: Target): Prepared | Ineligible {
  const { endpoint, model, info } = listed;
  if (endpoint.protocol === "anthropic" || endpoint.url.protocol === "scripted:") {
    return { reason: "its provider has no endpoint for embeddings" };
  }
  const input = endpoint.vendor === "openai" ? OPENAI_PRICES.get(model) : undefined;
  const price = info.price ?? (input === undefined ? undefined : { input, output: 0 });
  if (call.meter?.requiresPrice && !price) return withoutPrice(candidate);
  const json = {
    model,
    input: call.request.messages.map(({ parts }) => textOf(parts)),
    dimensions: call.request.embedding?.dimensions,
    // Base64 is smaller and quicker to parse, but some compatible servers refuse it. All of them send floats by default.
    encoding_format: endpoint.vendor === "openai" || endpoint.vendor === "azure" ? "base64" : undefined,
  };
  adaptToCloud(json, endpoint.cloud?.form);
  const route = routeTo(endpoint, "/embeddings", { ...JSON_BODY, ...bearer(endpoint.apiKey) });
  return {
    // A window limits each text and not the batch, so it must not lower what is reserved of a budget.
    target: { ...listed, info: { ...info, price, assumed: true } },
    http: { ...route, method: "POST", body: JSON.stringify(json) },
    read: readEmbeddings,
    maxOutputTokens: 0,
    rewriteResponse: undefined,
  };
}

function readEmbeddings(answer: AnswerBuilder): ReplyReader {
  const { messages, embedding } = answer.request;
  return {
    whole(body) {
      if (body.error) throw providerError(body);
      const items = listOf(body.data as Json[]);
      const usage = (body.usage ?? {}) as Json & ReportedCost;
      answer.report({ inputTokens: usage.prompt_tokens ?? usage.total_tokens });
      answer.billing.costUsd = reportedCostOf(usage);
      // The provider has done the work and bills it, even if its vectors turn out to be unusable.
      answer.hasEnded = items.length > 0;
      if (items.length !== messages.length) throw malformed(`${items.length} vectors for ${messages.length} texts`);
      const byIndex = new Map(items.map((item, place) => [item.index ?? place, item.embedding]));
      const vectors = messages.map((_, index) => vectorOf(byIndex.get(index)));
      const length = vectors[0]?.length;
      if (vectors.some((vector) => vector.length !== length)) throw malformed("vectors of different lengths");
      if (embedding?.dimensions && length !== embedding.dimensions) {
        throw new AttemptError("bad_request", `it gave ${length} dimensions when asked for ${embedding.dimensions}`);
      }
      answer.vectors = vectors;
      answer.end("stop");
    },
  };
}

/** Reads a list of numbers, or little-endian 32-bit floats in base64. Some servers ignore which one was asked for. */
function vectorOf(given: unknown): Float32Array {
  let vector: Float32Array | undefined;
  if (typeof given === "string") {
    const bytes = new Uint8Array(Buffer.from(given, "base64"));
    if (bytes.length % 4 === 0) vector = new Float32Array(bytes.buffer);
  } else if (Array.isArray(given) && given.every((value) => typeof value === "number")) {
    vector = new Float32Array(given);
  }
  if (!vector?.length || !vector.every(Number.isFinite)) throw malformed("no valid vector for one of the texts");
  if (vector.length > MAX_DIMENSIONS) throw malformed(`a vector of over ${MAX_DIMENSIONS} dimensions`);
  return vector;
}

const malformed = (what: string) => new AttemptError("bad_response", `the reply has ${what}`);
