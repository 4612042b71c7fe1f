import type { ProtocolName } from "@turnpike/config";
import type { Candidate } from "@turnpike/contracts/attempt";
import { describeError } from "@turnpike/contracts/error";
import { holdsMedia } from "@turnpike/contracts/parts";
import type { Dispatcher } from "undici";
import { anthropic } from "./anthropic/index.ts";
import type { Meter, ModelRequest, OriginalRequest, ProviderCall } from "./call.ts";
import { nearestEffort } from "./catalog/describe.ts";
import { clientNames } from "./changed-fields.ts";
import { adaptToCloud } from "./clouds/cloud.ts";
import type { Endpoint } from "./endpoint.ts";
import { isOtherEffort } from "./fit.ts";
import { openAiChat } from "./openai-chat/index.ts";
import { openAiResponses } from "./openai-responses/index.ts";
import { type Json, type ProviderProtocol, UnsupportedContent } from "./protocol.ts";
import { JSON_BODY, type Route, routeTo } from "./route.ts";
import { jsonLookupOf, serialise } from "./serialise.ts";
import { sealSignature } from "./signatures.ts";
import type { Target } from "./target.ts";
import { readTranscription, transcriptionRequest } from "./transcription.ts";

const protocols: Record<ProtocolName, ProviderProtocol> = {
  "openai-chat": openAiChat,
  "openai-responses": openAiResponses,
  anthropic,
};

/** Returns the text to send to the client for an event or a reply, or undefined to drop it. It may mutate `parsed`. */
export type ResponseRewriter = (parsed: Json, text: string) => string | undefined;

/** A request that one candidate can serve, ready to send. */
export interface Prepared {
  readonly target: Target;
  readonly read: ProviderProtocol["read"];
  readonly http: Dispatcher.DispatchOptions;
  /** The longest answer that the request allows if it is sent with a limit, in tokens. */
  readonly maxOutputTokens: number;
  /** The fields of the client's request that were left out or changed for this candidate, if there are any. */
  readonly changed?: readonly string[] | undefined;
  /** Present when the request is passed through. */
  readonly rewriteResponse: ResponseRewriter | undefined;
}

export interface Ineligible {
  readonly reason: string;
  /** Set if the request is too large, so that a shorter history would fit. */
  readonly overflow?: true;
}

/** The part of a call that its HTTP requests are built from. */
export interface CallToPrepare extends Pick<ProviderCall, "request" | "original" | "address" | "signal"> {
  readonly meter?: Pick<Meter, "requiresPrice" | "requiresOutputLimit">;
}

/** Whether a request has files, which `prepareWithMedia` has to fit to each candidate. */
export function hasFilesToFit({ transcription, messages }: ModelRequest): boolean {
  return !transcription && messages.some(({ parts }) => holdsMedia(parts, () => true));
}

/** Builds the HTTP request for one candidate, or says why it cannot serve the call. Media must be fitted first. */
export function prepare(
  call: CallToPrepare,
  candidate: Candidate,
  target: Target,
  changedMedia?: readonly string[],
): Prepared | Ineligible {
  const { endpoint, info, model } = target;
  const original = call.original?.protocol === endpoint.protocol ? call.original : undefined;
  // A request that may call no tools suits a model that has none.
  const leavesToolsOut = !original && !info.tools && call.request.toolChoice === "none";
  const request = leavesToolsOut ? { ...call.request, tools: [] } : call.request;
  if (call.meter?.requiresPrice && !info.price) return withoutPrice(candidate);
  if (request.transcription) {
    const http = transcriptionRequest(request, target);
    return { target, read: readTranscription, http, maxOutputTokens: request.inputTokens, rewriteResponse: undefined };
  }
  const beyond = (original ? undefined : call.original?.untranslatable) ?? beyondModel(request, candidate, target);
  if (beyond) return { reason: `it cannot take ${beyond}` };

  const wanted = Math.min(request.maxTokens ?? info.maxTokens, info.outputLimit, request.outputCap ?? Infinity);
  const needed = Math.min(wanted, info.maxTokens);
  const tokensLeft = info.assumed ? Infinity : Math.floor(info.contextWindow - request.inputTokens);
  if (tokensLeft < needed) {
    const size = `about ${request.inputTokens} tokens, and ${needed} for the answer,`;
    const setting = `providers.${candidate.provider}.models["${model}"].contextWindow`;
    return { reason: `${size} exceed its window of ${info.contextWindow} (${setting})`, overflow: true };
  }

  const protocol = protocols[endpoint.protocol];
  const changed = new Set(changedMedia);
  const reasoning = effortFor(call, candidate, target, changed);
  const mustLimit = call.meter?.requiresOutputLimit === true;
  const settings = { target, maxTokens: Math.min(wanted, tokensLeft), mustLimit, reasoning, changed };
  if (settings.maxTokens < (request.maxTokens ?? 0)) changed.add("max_tokens");
  const sources = original?.sources;
  let json: Json;
  let body: string | Buffer;
  let cloudPath: string | undefined;
  try {
    json = original ? protocol.passThrough.request(original.body, settings) : protocol.write(request, settings);
    protocol.fit(json, settings);
    cloudPath = adaptToCloud(json, endpoint.cloud?.form);
    body = serialise(json, original ? sources && ((value) => sources.get(value)) : jsonLookupOf(request));
  } catch (error) {
    if (error instanceof UnsupportedContent) return { reason: `it cannot take ${error.message}` };
    // Schemas and original bodies come from the client, so they may have any shape.
    return { reason: `the request is malformed (${describeError(error)})` };
  }
  const { origin, path, headers } = chatRouteTo(endpoint);
  const forwarded = original && forwardedHeaders(original, protocol);
  const sent = forwarded ? { ...headers, ...forwarded, ...endpoint.headers } : headers;
  const added = protocol.headersFor?.(json, sent);
  const http = { origin, path: cloudPath ?? path, method: "POST", headers: added ? { ...sent, ...added } : sent, body };
  const toClient = original && rewriteResponse(original, protocol, endpoint.id);
  return {
    target,
    read: (!original && protocol.readerFor?.(request)) || protocol.read,
    http,
    maxOutputTokens: settings.maxTokens,
    rewriteResponse: toClient,
    changed: call.original && changed.size > 0 ? clientNames(changed, call.original) : undefined,
  };
}

/** The candidate's effort, or else that of a translated request. A passed-through client's is fitted in its body. */
function effortFor({ request, original }: CallToPrepare, candidate: Candidate, target: Target, changed: Set<string>) {
  const { info, endpoint } = target;
  const asked = original?.protocol === endpoint.protocol ? undefined : request.reasoning;
  // Messages clients disable thinking as a matter of course, and a model that nothing is known of may reject an effort.
  const isRisky =
    asked === "none" && original?.protocol === "anthropic" && !info.efforts && !info.rules.reasoningSwitch;
  const wanted = candidate.reasoning || (isRisky ? "" : asked);
  const effort = wanted ? nearestEffort(wanted, info) : "";
  const losesLevel = info.rules.switchOnly && effort !== "none";
  if (asked && (isOtherEffort(asked, effort) || losesLevel || (isRisky && !effort))) changed.add("reasoning_effort");
  return effort;
}

const chatRoutes = new WeakMap<Endpoint, Route>();

/** The route is the same for every chat request to an endpoint. Cached. */
function chatRouteTo(endpoint: Endpoint): Route {
  const known = chatRoutes.get(endpoint);
  if (known) return known;
  const protocol = protocols[endpoint.protocol];
  const route = routeTo(endpoint, protocol.path, { ...JSON_BODY, ...protocol.headers(endpoint.apiKey) });
  chatRoutes.set(endpoint, route);
  return route;
}

/** Why a model without a price is skipped under a budget in dollars. */
export function withoutPrice({ provider, model }: Candidate): Ineligible {
  const setting = `providers.${provider}.models["${model}"].price`;
  return { reason: `it has no price, so the tenant's budget in dollars could not count it (${setting})` };
}

function beyondModel(request: ModelRequest, candidate: Candidate, { info }: Target): string | undefined {
  if (!info.tools && request.tools.length > 0) return "tools";
  if (info.efforts?.length === 0 && !/^(none|off|)$/.test(candidate.reasoning)) return "a reasoning effort";
  return undefined;
}

function forwardedHeaders(
  { headers }: OriginalRequest,
  { passThrough }: ProviderProtocol,
): OriginalRequest["headers"] | undefined {
  const names = passThrough.headers.filter((name) => headers[name]);
  return names.length > 0 ? Object.fromEntries(names.map((name) => [name, headers[name]])) : undefined;
}

function rewriteResponse(
  { body, editReply }: OriginalRequest,
  { passThrough }: ProviderProtocol,
  issuer: string,
): ResponseRewriter {
  const normalise = passThrough.createNormaliser?.();
  return (parsed, text) => {
    if (passThrough.isExtra?.(parsed, body)) return undefined;
    let isChanged = normalise?.(parsed);
    for (const [holder, field] of passThrough.signatures(parsed)) {
      const value = holder?.[field];
      if (!holder || typeof value !== "string" || value === "") continue;
      holder[field] = sealSignature({ issuer, value });
      isChanged = true;
    }
    editReply?.(parsed);
    return isChanged || editReply ? JSON.stringify(parsed) : text;
  };
}
