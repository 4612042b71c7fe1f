import { hash } from "node:crypto";
import type { McpServer } from "@modelcontextprotocol/server";
import { describeAcceptance } from "@turnpike/contracts/acceptance";
import { TurnpikeError } from "@turnpike/contracts/error";
import { Status } from "@turnpike/contracts/event";
import { SendRequest, SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { errorOf, existingSession, keyOfCaller, requireOwnSession } from "@turnpike/hosted-sessions";
import { invalid } from "@turnpike/service-kit";
import { mayUse, requireRole } from "@turnpike/tenancy";
import { z } from "zod";
import { handlersOf } from "../api-service.ts";
import { tokenOf } from "../model-api/hosted-answer.ts";
import { closePassedMessages, ownSession } from "./earlier-work.ts";
import { type Followed, followNew, followStored, pendingResult, waitSeconds } from "./follow.ts";
import { type Result, result } from "./result.ts";
import { type RequestScope, type ToolCall, toolCallback } from "./tool.ts";

const askInput = z.strictObject({
  text: z.string().describe("Everything that the agent needs. It cannot see your conversation."),
  session: z.string().optional().describe("From an earlier result, to continue. Leave it out to start afresh."),
  schema: z.looseObject({}).optional().describe("A JSON Schema that the answer must match."),
  idempotency_key: z.string().optional().describe("A call that repeats this key gets the first call's answer."),
  wait_seconds: waitSeconds,
});
const waitInput = z.strictObject({ answer_id: z.string(), wait_seconds: waitSeconds });
const stopInput = z.strictObject({ session: z.string() });

/** `ask_<agent>` for each agent that the caller may use, and the tools that wait for a turn and stop one. */
export function registerAgentTools(server: McpServer, scope: RequestScope): void {
  const { context, services } = scope;
  const agents = context.agents
    .list(scope.caller.tenant)
    .filter(({ id }) => mayUse(context.config(), scope.caller, "agents", id));
  if (agents.length === 0) return;
  const sessions = handlersOf(services, SessionServiceDefinition);

  async function ask(agent: string, input: z.output<typeof askInput>, call: ToolCall): Promise<Result> {
    const { text, session: sessionId, schema, idempotency_key: key } = input;
    requireRole(call.caller, "user");
    if (sessionId) {
      await requireOwnSession(context.bus, call.caller, sessionId);
      const { address } = await existingSession(context, call.caller.tenant, sessionId);
      const state = await ownSession(context, call, sessionId);
      const owner = state?.info?.agent ?? agent;
      if (owner !== agent) throw invalid(`That session is with the agent "${owner}", not "${agent}".`);
      if (state) await closePassedMessages(context, address, state, call.caller.key);
    }
    // Models make up the same keys, so a key must not find the message of another API key or end user.
    const idempotencyKey = key && hash("sha256", keyOfCaller(call.caller, call.labels.user, key));
    // A model wrote the text, so it must never be a command such as /approve.
    const message = { agent, sessionId, text, literal: true, idempotencyKey, schema: schema && JSON.stringify(schema) };
    const request = SendRequest.create({ ...message, ...call.labels });
    return resultOf(await followNew((waiting) => sessions.chat(request, waiting), call, input.wait_seconds));
  }

  for (const {
    id: agent,
    settings: { description },
  } of agents) {
    server.registerTool(
      `ask_${agent}`,
      {
        description: `Ask the agent "${agent}", and get its answer. ${description}`.trim(),
        inputSchema: askInput,
        outputSchema: result,
      },
      toolCallback(scope, (input: z.output<typeof askInput>, call) => ask(agent, input, call)),
    );
  }

  server.registerTool(
    "turn_wait",
    {
      description: "Wait for the answer of an agent that was still working.",
      inputSchema: waitInput,
      outputSchema: result,
      annotations: { readOnlyHint: true },
    },
    toolCallback(scope, async ({ answer_id, wait_seconds }: z.output<typeof waitInput>, call) => {
      const [, sessionId, token] = /^([\w-]{1,100})\.([\da-f]{16})$/.exec(answer_id) ?? [];
      if (sessionId && call.labels.user) await ownSession(context, call, sessionId);
      const followed = sessionId && token && (await followStored(scope, call, { sessionId, token }, wait_seconds));
      if (followed) return resultOf(followed);
      const message = `There is no answer ${JSON.stringify(answer_id.slice(0, 200))}, or its session was erased.`;
      throw new TurnpikeError("not_found", "unknown_answer", message);
    }),
  );

  server.registerTool(
    "turn_stop",
    {
      description: "Stop an agent's work in a session. What it has done stays done.",
      inputSchema: stopInput,
      outputSchema: result,
    },
    toolCallback(scope, async ({ session }: z.output<typeof stopInput>, call) => {
      if (call.labels.user) await ownSession(context, call, session);
      await sessions.stop({ sessionId: session, graceful: false }, call);
      return { status: "stopped", session };
    }),
  );
}

function resultOf(followed: Followed): Result {
  const { sessionId: session, messageId, outcome } = followed;
  if (!outcome) {
    const answer_id = `${session}.${tokenOf(messageId)}`;
    return { ...pendingResult(followed, "turn_wait with this answer_id"), session, answer_id };
  }
  const { status, text, truncated, declined } = outcome;
  const acceptance = outcome.acceptance && describeAcceptance(outcome.acceptance);
  if (status === Status.COMPLETED) {
    return { status: "completed", text, session, truncated: truncated || undefined, declined, acceptance };
  }
  const { code, message } = errorOf(outcome);
  return { status: status === Status.STOPPED ? "stopped" : "failed", error: { code, message }, session, acceptance };
}
