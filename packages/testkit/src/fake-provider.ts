import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { anthropic } from "./fake-provider/anthropic.ts";
import { check, type ProtocolDialect, Refusal } from "./fake-provider/dialect.ts";
import { openAiChat } from "./fake-provider/openai-chat.ts";
import { openAiResponses } from "./fake-provider/openai-responses.ts";
import { checkPairing } from "./fake-provider/pairing.ts";
import { billOf, type FakePrice, FakePromptCache, type PromptCacheOptions } from "./fake-provider/prompt-cache.ts";
import { respond } from "./fake-provider/respond.ts";
import { checkClaude } from "./fake-provider/rules/claude.ts";
import { checkMedia } from "./fake-provider/rules/media.ts";
import { checkOpenAi } from "./fake-provider/rules/openai.ts";
import { checkVendor } from "./fake-provider/rules/vendors.ts";
import type { FakeMessage, FakeProtocol, FakeRequest, FakeScript } from "./fake-provider/types.ts";
import { listenOnLoopback, shutDown } from "./loopback.ts";

export type * from "./fake-provider/types.ts";
export { untidy } from "./fake-provider/untidy.ts";

interface Limits {
  contextWindow?: number;
  maxTokens?: number;
}

export interface FakeProviderOptions {
  /** Decides each reply. By default, the reply is "echo: " followed by the last user message. */
  script?: FakeScript;
  /** The models that exist, with their limits. By default `small` (32,000 tokens) and `large` (200,000). */
  models?: Record<string, Limits & { price?: FakePrice }>;
  /** A well-known provider, whose own rules it then applies. The rules of a model apply by its name in any case. */
  vendor?: string;
  /** Turns the prompt cache on. It works as Anthropic's does in that protocol, and as OpenAI's does in the others. */
  cache?: PromptCacheOptions;
  /** Counts the tokens of a text. By default, four characters are one token. */
  countTokens?: (text: string) => number;
  /** Set to false in a long run, to leave `requests` empty. */
  record?: boolean;
}

export interface FakeProvider {
  /** The base URL, which ends in /v1. All three protocols are served under it. */
  readonly baseUrl: string;
  readonly apiKey: string;
  /** Every request so far, including those that were refused. */
  readonly requests: FakeRequest[];
  script: FakeScript;
  /** What its whole answers have cost so far, in dollars at the models' prices. */
  billUsd: number;
  /** An entry for the config's `providers`. */
  entry(protocol?: FakeProtocol): {
    protocol: FakeProtocol;
    baseUrl: string;
    apiKey: string;
    models: NonNullable<FakeProviderOptions["models"]>;
  };
  /** Resolves with the request at `index` once it has arrived. */
  request(index: number): Promise<FakeRequest>;
  close(): Promise<void>;
}

const dialects = new Map<string, ProtocolDialect>([
  ["/v1/chat/completions", openAiChat],
  ["/v1/responses", openAiResponses],
  ["/v1/messages", anthropic],
]);

const textOf = ({ text, toolCalls }: FakeMessage) => text + toolCalls.map((c) => c.name + c.arguments).join("");

/** A protocol may join several messages of the user into one, which then has several timestamps. */
function takeTimestamp(message: FakeMessage): void {
  if (message.role !== "user") return;
  message.text = message.text.replace(
    /(?:^|\n\n?)\[Sent (\w{3} [\d-]{10} [\d:]{5} UTC(?:[+-][\d:]{5})?)\]$/gm,
    (_, sentAt) => {
      message.sentAt = sentAt;
      return "";
    },
  );
}

/** Moves recalled memories out of the text, so that a script reads only what the user wrote. */
function takeRecall(message: FakeMessage): void {
  if (message.role !== "user") return;
  message.text = message.text.replace(/<recalled_memories>\n.*\n([^<]*)\n<\/recalled_memories>\n+/g, (_, lines) => {
    message.recalled = [...(message.recalled ?? []), ...lines.split("\n").map((line: string) => JSON.parse(line))];
    return "";
  });
}

const defaultModels = {
  small: { contextWindow: 32_000, maxTokens: 4096, price: { input: 0.1, output: 0.4 } },
  large: { contextWindow: 200_000, maxTokens: 8192, price: { input: 3, output: 15 } },
};

/**
 * A model provider on loopback that refuses what real ones refuse.
 *
 *     const fake = await startFakeProvider({
 *       script: ({ last }) => (last.role === "tool" ? `It is ${last.text}` : { toolCalls: [{ name: "clock" }] }),
 *     });
 *     const config = { providers: { fake: fake.entry() } };
 */
export async function startFakeProvider(options: FakeProviderOptions = {}): Promise<FakeProvider> {
  const { countTokens = (text) => Math.ceil(text.length / 4), record = true } = options;
  const models: NonNullable<FakeProviderOptions["models"]> = options.models ?? defaultModels;
  const promptCache = options.cache && new FakePromptCache(options.cache);
  const arrivals = new EventEmitter().setMaxListeners(0);

  function admit(request: FakeRequest, dialect: ProtocolDialect, json: string): void {
    const key = dialect.keyOf(request.headers);
    check(key === fake.apiKey, `Incorrect API key provided: ${key}`, 401, "invalid_api_key");
    request.body = JSON.parse(json);
    request.model = String(request.body.model);
    check(Object.hasOwn(models, request.model), `The model ${request.model} does not exist`, 404, "model_not_found");
    const { messages, tools, maxTokens = 0 } = dialect.parse(request);
    messages.forEach(takeTimestamp);
    const last = messages.at(-1);
    check(last, "messages must not be empty");
    const texts = messages.map(textOf);
    messages.forEach(takeRecall);
    const toolTokens = tools.length > 0 ? countTokens(JSON.stringify(request.body.tools ?? tools)) : 0;
    const inputTokens = texts.reduce((sum, text) => sum + 3 + countTokens(text), toolTokens);
    const lastUserText = messages.findLast(({ role }) => role === "user")?.text ?? "";
    Object.assign(request, { messages, tools, last, lastUserText, inputTokens });
    checkPairing(messages, dialect.idPattern);
    if (dialect === anthropic) checkClaude(request);
    else checkOpenAi(request, options.vendor);
    if (dialect === openAiChat) checkVendor(request, options.vendor);
    checkMedia(request, options.vendor, Buffer.byteLength(json));
    for (const name of tools) check(/^[\w-]{1,64}$/.test(name), `Invalid tool name: ${name}`);
    const { contextWindow = Infinity, maxTokens: limit = Infinity } = models[request.model] ?? {};
    check(maxTokens <= limit, `max_tokens is too large: ${maxTokens}. This model supports at most ${limit}.`);
    const total = inputTokens + maxTokens;
    check(total <= contextWindow, dialect.overflow(total, contextWindow), 400, "context_length_exceeded");
  }

  function useCache(cache: FakePromptCache, request: FakeRequest, dialect: ProtocolDialect) {
    const { model, messages, tools, inputTokens, body } = request;
    const marked = dialect.markedBlocks?.(request);
    const texts = messages.map(textOf);
    const pieces =
      marked ?? (tools.length > 0 ? [JSON.stringify(body.tools), ...texts] : texts).map((text) => ({ text }));
    // The blocks share the request's tokens by their lengths.
    const whole = pieces.reduce((sum, { text }) => sum + 3 + countTokens(text), 0);
    let counted = 0;
    const blocks = pieces.map((piece) => {
      counted += 3 + countTokens(piece.text);
      return { ...piece, end: Math.round((inputTokens * counted) / whole) };
    });
    return marked ? cache.useMarked(model, blocks) : cache.useAutomatic(model, blocks);
  }

  async function serve(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const dialect = dialects.get(incoming.url?.split("?")[0] ?? "");
    if (!dialect || incoming.method !== "POST") return void response.writeHead(404).end("Not found");
    const left = new Promise<void>((resolve) => response.once("close", () => response.writableEnded || resolve()));
    const json = await text(incoming);
    const request: FakeRequest = {
      protocol: dialect.protocol,
      headers: incoming.headers,
      body: {},
      raw: { path: incoming.url ?? "", body: json },
      model: "",
      messages: [],
      last: { role: "user", text: "", toolCalls: [], media: 0 },
      lastUserText: "",
      tools: [],
      inputTokens: 0,
      left,
    };
    let refusal: Refusal | undefined;
    try {
      admit(request, dialect, json);
    } catch (error) {
      refusal = error instanceof Refusal ? error : new Refusal(`Malformed request: ${error}`);
      request.refused = refusal.message;
    }
    if (record) fake.requests.push(request);
    arrivals.emit("request");
    const reply = refusal ? { error: refusal } : await fake.script(request);
    const scripted = typeof reply === "string" ? { text: reply } : reply;
    if (promptCache && !scripted.error) request.cached = useCache(promptCache, request, dialect);
    await respond(response, dialect, request, scripted, countTokens, (usage) => {
      const price = models[request.model]?.price;
      if (price) fake.billUsd += billOf(usage, price);
    });
  }

  const server = createServer({ keepAliveTimeout: 600_000 }, (incoming, response) => {
    serve(incoming, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end(`The fake provider's script failed: ${error}`);
    });
  });
  const origin = await listenOnLoopback(server);

  const fake: FakeProvider = {
    baseUrl: `${origin}/v1`,
    apiKey: "fake-provider-key",
    requests: [],
    billUsd: 0,
    script: options.script ?? (({ lastUserText }) => `echo: ${lastUserText}`),
    entry: (protocol = "openai-chat") => ({ protocol, baseUrl: fake.baseUrl, apiKey: fake.apiKey, models }),
    async request(index) {
      for (;;) {
        const request = fake.requests[index];
        if (request) return request;
        await once(arrivals, "request");
      }
    },
    close: () => shutDown(server),
  };
  return fake;
}
