import type { Candidate } from "@turnpike/contracts/attempt";
import type { Dispatcher } from "undici";
import type { Call } from "./call.ts";
import { openAiChat } from "./openai-chat/index.ts";
import { Inexpressible, type Protocol } from "./protocol.ts";
import type { Target } from "./target.ts";

/** A request that one candidate can serve, ready to send. */
export interface Prepared {
  readonly target: Target;
  readonly protocol: Protocol;
  readonly http: Dispatcher.DispatchOptions;
  /** Present when the request is passed through. It marks the signatures in the provider's JSON with their issuer. */
  readonly seal?: (json: string) => string;
}

export interface Ineligible {
  readonly reason: string;
  /** A shorter history would fit. */
  readonly overflow?: boolean;
}

export function prepare({ request }: Call, candidate: Candidate, target: Target): Prepared | Ineligible {
  const { endpoint, info } = target;
  if (endpoint.protocol !== "openai-chat") return { reason: `it cannot be reached over ${endpoint.protocol}` };
  const protocol = openAiChat;
  if (request.tools.length > 0 && !info.tools) return { reason: "it cannot take tools" };

  const wanted = Math.min(request.maxTokens ?? info.maxTokens, info.outputLimit);
  const room = info.assumed ? Infinity : Math.floor(info.contextWindow - request.inputTokens);
  const needed = Math.min(wanted, info.maxTokens);
  if (room < needed) {
    const reason = `about ${request.inputTokens} tokens and ${needed} for the answer exceed its window of ${info.contextWindow}`;
    return { reason, overflow: true };
  }
  const settings = {
    target,
    maxTokens: Math.min(wanted, room),
    reasoning: candidate.reasoning || request.reasoning || "",
  };
  try {
    const { origin, pathname, search } = endpoint.url;
    const http = {
      origin,
      path: pathname.replace(/\/$/, "") + protocol.path + search,
      method: "POST",
      headers: { "content-type": "application/json", ...protocol.headers(endpoint.apiKey), ...endpoint.headers },
      body: JSON.stringify(protocol.write(request, settings)),
    };
    return { target, protocol, http };
  } catch (error) {
    if (error instanceof Inexpressible) return { reason: `it cannot take ${error.message}` };
    throw error;
  }
}
