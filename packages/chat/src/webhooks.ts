import type { Receive } from "@turnpike/chat-adapters";
import { TurnpikeError } from "@turnpike/contracts/error";
import { type AdmittedRequest, readBody } from "@turnpike/http";
import type { Account } from "./account.ts";

/**
 * The limit is small because the caller cannot be authenticated until the body has been read. Webhooks refer to files
 * rather than contain them, so a real body is a few KB.
 */
const MAX_BYTES = 1024 * 1024;

/** Handles a platform's webhook request, and responds only after its message has been stored. */
export async function answerWebhook({ adapter }: Account, receive: Receive, admitted: AdmittedRequest): Promise<void> {
  const { request, response } = admitted;
  if (!adapter.webhook) throw new TurnpikeError("not_found", "unknown_path", "This account has no webhook.");
  const body = await readBody(admitted, MAX_BYTES);
  const answer = await adapter.webhook({ headers: request.headers, body }, receive).catch((error: unknown) => {
    if (error instanceof TurnpikeError) throw error;
    if (error instanceof SyntaxError) throw new TurnpikeError("invalid", "invalid_request", "The body is not JSON.");
    throw new TurnpikeError("unavailable", "not_stored", adapter.explain(error).message);
  });
  response.writeHead(200, { "content-type": "text/plain", "x-content-type-options": "nosniff" }).end(answer);
}
