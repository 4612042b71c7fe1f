import { type ClientProtocol, parseAnswerId } from "@turnpike/client-protocols";
import { TurnpikeError } from "@turnpike/contracts/error";
import { reachesSession, recordDelivery, watch } from "@turnpike/hosted-sessions";
import { AGENT_PREFIX, type AuthenticatedRequest } from "@turnpike/http";
import { invalid, type ServiceContext } from "@turnpike/service-kit";
import { findMessage } from "./find-message.ts";
import { HostedAnswer } from "./hosted-answer.ts";
import { sendAnswer, sendFailedResponse, sendPending } from "./hosted-reply.ts";
import { preferencesOf, Wait } from "./wait.ts";

/** Serves a hosted agent's answer by its id, or says that it is still to come. With `Prefer: wait`, it waits for it. */
export async function fetchAnswer(
  context: ServiceContext,
  { request, response, caller, signal }: AuthenticatedRequest,
  protocol: ClientProtocol,
  id: string,
): Promise<void> {
  const { bus } = context;
  const key = parseAnswerId(id);
  if (/[?&]stream=true/i.test(request.url ?? "")) throw invalid("A fetched answer cannot be streamed.");
  if (key?.source === "gateway") throw invalid("Only a hosted agent's answer can be fetched.");
  // A task's key is good only for its own model calls.
  if (!key || key.index !== undefined || caller.task) throw unknownAnswer(id);
  if (!(await reachesSession(bus, caller, key.sessionId))) throw unknownAnswer(id);
  const address = { tenant: caller.tenant, sessionId: key.sessionId };
  const found = await findMessage(bus, address, key.token);
  if (!found) throw unknownAnswer(id);
  const { watched, log, logged, queued } = found;

  const { waitMs } = preferencesOf(request);
  using wait = new Wait(signal);
  wait.start(waitMs);
  const updates =
    logged && waitMs === 0
      ? recordDelivery(context, address, watched.messageId, log.updates(logged))
      : watch(context, { caller, signal: wait.signal }, watched);
  const answer = new HostedAnswer(key.source === "hostedStream");
  for await (const update of updates) {
    answer.read(update);
    if (answer.isDone) break;
  }

  const model = AGENT_PREFIX + ((await bus.log.info(address)) ?? queued?.session)?.agent;
  const reply = { response, protocol, model, key };
  // A Responses object has a status of its own. In the other protocols, a 200 is always a whole answer.
  const hasStatus = protocol.name === "openai-responses";
  response.setHeader("x-turnpike-session", key.sessionId);
  if (!answer.isDone) sendPending(reply, answer, hasStatus ? 200 : 202);
  else if (answer.failure && hasStatus) sendFailedResponse(reply, answer.failure);
  else sendAnswer(reply, answer);
}

function unknownAnswer(id: string): TurnpikeError {
  const message = `There is no answer ${JSON.stringify(id.slice(0, 200))}, or its session was erased.`;
  return new TurnpikeError("not_found", "response_not_found", message);
}
