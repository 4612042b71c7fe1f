import { Fields, readEndUser } from "@turnpike/client-protocols";
import { Pacer } from "@turnpike/concurrency";
import { unknownName } from "@turnpike/config";
import { modelName } from "@turnpike/contracts/candidates";
import { TurnpikeError } from "@turnpike/contracts/error";
import { CallOrigin } from "@turnpike/contracts/ledger";
import { keepUserName } from "@turnpike/event-store";
import { checkedLabels } from "@turnpike/hosted-sessions";
import { type AuthenticatedRequest, header, readJson, setIgnoredHeader, write } from "@turnpike/http";
import { type Embedded, embed } from "@turnpike/inference";
import { requireUse } from "@turnpike/tenancy";
import { forHeader } from "./answer-writer.ts";
import type { GatewayContext } from "./context.ts";
import { readEmbeddingsRequest } from "./embeddings-request.ts";
import { errorOfCall } from "./failures.ts";

/** Large enough that a list of token ids is parsed, so that its sender learns what to change. */
const MAX_VALUES = 400_000;
/** The memory that is reserved for each vector until it has been sent: 4,096 dimensions. */
const VECTOR_BYTES = 16_384;

/** Answers a request in the form of OpenAI's `/v1/embeddings`. It belongs to no session, and only its cost and its user are stored. */
export async function serveEmbeddings(context: GatewayContext, exchange: AuthenticatedRequest): Promise<void> {
  const { response, caller, permit, signal } = exchange;
  if (caller.task) throw new TurnpikeError("forbidden", "forbidden", "A task's key can call only its worker's plan.");
  const { json, bytes } = await readJson(exchange, MAX_VALUES);
  const body = new Fields(json);
  const { name, texts, dimensions, format } = readEmbeddingsRequest(body);
  const user = checkedLabels(readEndUser(body, header(exchange.request, "x-user-id")), {})?.user;
  requireUse(context.config(), caller, "plans", name);
  const { embeddings } = context.config();
  const model = embeddings[name];
  if (!model) {
    const message = unknownName("embedding model", name, Object.keys(embeddings));
    throw new TurnpikeError("not_found", "model_not_found", message);
  }
  permit.reserve(bytes + texts.length * VECTOR_BYTES);
  await context.limits.admit(caller.tenant, caller.key);
  if (user) await keepUserName(context.bus, caller.tenant, user);
  const result = await embed(context.inference, {
    address: { tenant: caller.tenant, sessionId: "" },
    origin: CallOrigin.create({ purpose: "embedding", key: caller.key, user }),
    model,
    texts,
    dimensions,
    signal,
    // The client does its own retries. But it would repeat every batch, so one of several is retried here.
    ...(texts.length <= model.batchSize && { maxRetryWaitMs: 0 }),
  });
  if (!result.ok) throw errorOfCall(result);
  setIgnoredHeader({ response, body });
  response.setHeader("x-turnpike-model", forHeader(result.candidates.map(modelName).join()));
  await sendVectors(exchange, name, result, format === "base64");
}

/** The answer can be over 100 MB of JSON, so it is written vector by vector. */
async function sendVectors(exchange: AuthenticatedRequest, model: string, result: Embedded, asBase64: boolean) {
  const { response } = exchange;
  const usage = { prompt_tokens: result.inputTokens, total_tokens: result.inputTokens };
  const pacer = new Pacer();
  response.setHeader("content-type", "application/json");
  response.write(`{"object":"list","model":${JSON.stringify(model)},"usage":${JSON.stringify(usage)},"data":[`);
  for (const [index, vector] of result.vectors.entries()) {
    const embedding = asBase64
      ? Buffer.from(vector.buffer, vector.byteOffset, vector.byteLength).toString("base64")
      : Array.from(vector);
    await write(exchange, (index > 0 ? "," : "") + JSON.stringify({ object: "embedding", index, embedding }));
    if (pacer.isDue) await pacer.pause();
  }
  response.end("]}");
}
