import { TurnpikeError } from "@turnpike/contracts/error";
import { Status } from "@turnpike/contracts/event";
import type { Part } from "@turnpike/contracts/message";
import { textPart } from "@turnpike/contracts/parts";
import type { Outcome, Update } from "@turnpike/contracts/session_service";
import { requireRole } from "@turnpike/service";
import { z } from "zod";
import { forCaller, invalid } from "../errors.ts";
import { namedSession } from "../hosted/destination.ts";
import { converse, errorOf, outcomeOf, sayAction } from "../hosted/send.ts";
import type { Ingress } from "../ingress.ts";
import { type Exchange, errorBody, header, readJson, sendJson } from "./exchange.ts";

const body = z.object({
  model: z.string(),
  messages: z.array(z.object({ role: z.string(), content: z.unknown().optional() })),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
});

const content = z.union([z.string(), z.array(z.object({ type: z.literal("text"), text: z.string() }))]);

/** A hosted agent as an OpenAI model. Only the newest user message is read, since Turnpike owns the history. */
export async function chatCompletions({ context }: Ingress, exchange: Exchange): Promise<void> {
  const { request, response, caller } = exchange;
  requireRole(caller, "user");
  const { model, messages, stream, stream_options } = parse(body, await readJson(request));
  if (!model.startsWith("agent/") || model === "agent/") {
    throw new TurnpikeError("not_found", "model_not_found", 'The model must be "agent/<id>".');
  }
  const newest = messages.findLast(({ role }) => role === "user");
  if (!newest) throw invalid("There is no user message.");
  const said = parse(content, newest.content);
  const parts: Part[] = typeof said === "string" ? [textPart(said)] : said.map(({ text }) => textPart(text));
  const key = header(request, "idempotency-key");
  const name = header(request, "x-session-id");
  const to = await namedSession(context, caller.tenant, model.slice("agent/".length), name, key);
  response.setHeader("x-session-id", request.headers["x-session-id"] || to.session.name);
  response.setHeader("x-turnpike-session", to.address.sessionId);
  // Without a key, an SDK's own retry would be a second turn.
  if (!key) response.setHeader("x-should-retry", "false");

  const updates = converse(context, exchange, to, sayAction(parts), key);
  const head = { id: `chatcmpl-${crypto.randomUUID()}`, created: Math.floor(Date.now() / 1000), model };
  if (!stream) {
    const outcome = await outcomeOf(updates);
    const message = { role: "assistant", content: outcome.text, refusal: null };
    const choices = [{ index: 0, message, logprobs: null, finish_reason: finishOf(outcome) }];
    return sendJson(response, 200, { ...head, object: "chat.completion", choices, usage: usageOf(outcome) });
  }
  try {
    await streamAnswer(exchange, updates, head, stream_options?.include_usage ?? false);
  } catch (error) {
    if (!response.headersSent) throw error;
    response.end(`data: ${JSON.stringify(errorBody(forCaller(error, context)))}\n\n`);
  }
}

/** The headers wait for the first text, so that an early failure still gets its HTTP status. */
async function streamAnswer({ response }: Exchange, updates: AsyncIterable<Update>, head: object, withUsage: boolean) {
  const chunk = (fields: object) =>
    `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...fields })}\n\n`;
  const choice = (delta: object, finish_reason: string | null = null) =>
    chunk({ choices: [{ index: 0, delta, finish_reason }] });
  let separator = "";
  for await (const { kind } of updates) {
    if (kind?.$case === "text") {
      const first = !response.headersSent;
      if (first) response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-cache" });
      response.write(choice(first ? { role: "assistant", content: kind.value } : { content: separator + kind.value }));
      separator = "";
    } else if (kind?.$case === "events") {
      if (response.headersSent && kind.value.events.some((event) => event.kind?.$case === "stepStarted"))
        separator = "\n\n";
    } else if (kind?.$case === "discard" && kind.value.restarted) {
      const message =
        "The answer was restarted, and this stream cannot take back its text. Repeat the request with the same Idempotency-Key to get it.";
      throw new TurnpikeError("unavailable", "answer_restarted", message);
    } else if (kind?.$case === "outcome") {
      if (kind.value.status !== Status.COMPLETED) throw errorOf(kind.value);
      const usage = withUsage ? chunk({ choices: [], usage: usageOf(kind.value) }) : "";
      response.end(`${choice({}, finishOf(kind.value))}${usage}data: [DONE]\n\n`);
    }
  }
}

function finishOf({ truncated }: Outcome): string {
  return truncated ? "length" : "stop";
}

function usageOf({ usage }: Outcome): object {
  const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, reasoningTokens = 0 } = usage ?? {};
  return {
    prompt_tokens: inputTokens,
    completion_tokens: outputTokens,
    total_tokens: inputTokens + outputTokens,
    prompt_tokens_details: { cached_tokens: cacheReadTokens },
    completion_tokens_details: { reasoning_tokens: reasoningTokens },
  };
}

function parse<Value>(schema: z.ZodType<Value>, json: unknown): Value {
  const parsed = schema.safeParse(json);
  if (!parsed.success) throw invalid(z.prettifyError(parsed.error));
  return parsed.data;
}
