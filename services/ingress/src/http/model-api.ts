import { unescape as percentDecode } from "node:querystring";
import { type ApiContext, askModel, fetchAnswer } from "@turnpike/api";
import { anthropic, type ClientProtocol, Fields, openAiChat, openAiResponses } from "@turnpike/client-protocols";
import { beforeHeavyWork } from "@turnpike/concurrency";
import type { RouteHandler } from "@turnpike/http";
import {
  type AuthenticatedRequest,
  MAX_BODY_BYTES,
  ModelBodies,
  type ModelExchange,
  readBody,
  sendJson,
} from "@turnpike/http";
import { requireRole } from "@turnpike/tenancy";

const PROTOCOLS = [openAiChat, openAiResponses, anthropic];
const MODELS = "/v1/models";
const COUNT_TOKENS = "/v1/messages/count_tokens";
/** The paths below which an id follows. */
const COLLECTIONS = [MODELS, ...PROTOCOLS.map(({ path }) => path)].map((path) => `${path}/`);

/**
 * Returns the path with any model's or answer's id replaced by `{id}`, which is the form that routes and metrics use.
 * Only a model's id can hold a slash.
 */
export function routeOf(path: string): string {
  const collection = path !== COUNT_TOKENS && COLLECTIONS.find((start) => path.startsWith(start));
  if (!collection) return path;
  const idEnd = collection === `${MODELS}/` ? -1 : path.indexOf("/", collection.length);
  return `${collection}{id}${idEnd < 0 ? "" : path.slice(idEnd)}`;
}

/** The slash in an id such as "agent/main" may or may not be percent-encoded. */
function idBelow(collection: string, { request }: AuthenticatedRequest): string {
  const [id = ""] = request.url?.slice(collection.length + 1).split("?", 1) ?? [];
  return percentDecode(id);
}

/** The protocol in which to report an error on a path under `/v1/`. */
export function protocolAt(path: string, anthropicVersion: unknown): ClientProtocol {
  return path.startsWith("/v1/messages") || (anthropicVersion && path.startsWith("/v1/models"))
    ? anthropic
    : openAiChat;
}

/** The routes under `/v1/`. */
export function modelApiRoutes(api: ApiContext): [string, RouteHandler][] {
  const bodies = new ModelBodies(api.context);
  const countTokens: RouteHandler = async (exchange) => {
    const asked = await read(bodies, anthropic, exchange);
    sendJson(exchange.response, 200, { input_tokens: (await api.gateway.open()).countTokens(asked) });
  };
  const embed: RouteHandler = async (exchange) => {
    requireRole(exchange.caller, "user");
    await (await api.gateway.open()).embed(exchange);
  };
  const getModel: RouteHandler = async (exchange) => {
    sendJson(
      exchange.response,
      200,
      await (await api.gateway.open()).getModel(exchange.caller, idBelow(MODELS, exchange)),
    );
  };
  return [
    ...PROTOCOLS.flatMap((protocol): [string, RouteHandler][] => [
      [`POST ${protocol.path}`, async (exchange) => askModel(api, await read(bodies, protocol, exchange))],
      [
        `GET ${protocol.path}/{id}`,
        (exchange) => fetchAnswer(api.context, exchange, protocol, idBelow(protocol.path, exchange)),
      ],
    ]),
    [`POST ${COUNT_TOKENS}`, countTokens],
    ["POST /v1/embeddings", embed],
    [
      `GET ${MODELS}`,
      async ({ response, caller }) => sendJson(response, 200, (await api.gateway.open()).listModels(caller)),
    ],
    [`GET ${MODELS}/{id}`, getModel],
  ];
}

async function read(
  bodies: ModelBodies,
  protocol: ClientProtocol,
  exchange: AuthenticatedRequest,
): Promise<ModelExchange> {
  const { request, response, permit, caller, signal } = exchange;
  requireRole(caller, "user");
  const bytes = await readBody(exchange, MAX_BODY_BYTES);
  const { json, sources } = await bodies.parse(caller.tenant, bytes, permit);
  await beforeHeavyWork(bytes.length);
  const body = new Fields(json);
  const [model, streamed = false] = [caller.task?.plan ?? body.text("model"), body.flag("stream")];
  return { request, response, permit, caller, signal, protocol, body, bytes: bytes.length, sources, model, streamed };
}
