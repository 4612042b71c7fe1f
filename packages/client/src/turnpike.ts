// The public client, which other programs import as `turnpike/client`.

import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import { EvalServiceDefinition } from "@turnpike/contracts/eval_service";
import { Status } from "@turnpike/contracts/event";
import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { KnowledgeServiceDefinition } from "@turnpike/contracts/knowledge_service";
import { PairServiceDefinition } from "@turnpike/contracts/pair_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import {
  type Accepted,
  type Outcome,
  SessionServiceDefinition,
  type ToolResultRequest,
  type Update,
} from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { UserServiceDefinition } from "@turnpike/contracts/user_service";
import { type Client, type Connection, createClient, type Definition } from "./index.ts";
import { type Message, requestOf, type Schema, type Tool } from "./message.ts";
import { resumeEvents, resumeUpdates } from "./resume.ts";
import { RetryCounter, retried, retrying, withKey } from "./retry.ts";
import { runningTools } from "./tools.ts";

export { QueueMode } from "@turnpike/contracts/inbound";
export { Role } from "@turnpike/contracts/message";
export type { Outcome, Update } from "@turnpike/contracts/session_service";
export { type Message, type Schema, Status, type Tool, TurnpikeError };

export interface Options extends Partial<Connection> {
  /** How many times in a row a call is retried. The default, 15, takes 25 to 50 seconds. */
  readonly maxRetries?: number;
}

interface Sessions extends Omit<Client<typeof SessionServiceDefinition>, "chat" | "send"> {
  chat(message: Message, signal?: AbortSignal): AsyncIterable<Update>;
  send(message: Message, signal?: AbortSignal): Promise<Accepted>;
}

/**
 * Turnpike's API, with retries and with streams that resume. `url` and `key` default to TURNPIKE_URL and TURNPIKE_KEY.
 *
 *     const turnpike = new Turnpike();
 *     const { text } = await turnpike.ask({ agent: "support", session: "ticket-7", text: "Where is my order?" });
 */
export class Turnpike {
  readonly sessions: Sessions;
  readonly events: Client<typeof EventServiceDefinition>;
  readonly approvals: Client<typeof ApprovalServiceDefinition>;
  readonly tasks: Client<typeof TaskServiceDefinition>;
  readonly knowledge: Client<typeof KnowledgeServiceDefinition>;
  readonly agents: Client<typeof AgentServiceDefinition>;
  readonly plans: Client<typeof PlanServiceDefinition>;
  readonly evidence: Client<typeof EvidenceServiceDefinition>;
  readonly evals: Client<typeof EvalServiceDefinition>;
  readonly pairs: Client<typeof PairServiceDefinition>;
  readonly keys: Client<typeof KeyServiceDefinition>;
  readonly users: Client<typeof UserServiceDefinition>;
  readonly tenants: Client<typeof TenantServiceDefinition>;

  constructor({ url = process.env.TURNPIKE_URL, key = process.env.TURNPIKE_KEY, maxRetries = 15 }: Options = {}) {
    const connection = connectionOf(url?.trim(), key?.trim());
    const open = <D extends Definition>(definition: D) =>
      retrying(definition, createClient(definition, connection), maxRetries);
    const sessions = open(SessionServiceDefinition);
    // The streams that resume count their own retries.
    const once = createClient(SessionServiceDefinition, connection);
    const events = createClient(EventServiceDefinition, connection);
    // It can be repeated because a call's first result stands.
    const submit = (result: Partial<ToolResultRequest>, signal?: AbortSignal) =>
      retried(() => once.submitToolResult(result, signal), new RetryCounter(maxRetries, signal), { repeatable: true });
    this.sessions = {
      ...sessions,
      send: async (message, signal) => sessions.send(requestOf(message), signal),
      chat: (message, signal) =>
        runningTools(
          resumeUpdates(once, { chat: withKey(requestOf(message)) }, new RetryCounter(maxRetries, signal), signal),
          message.tools ?? [],
          (result) => submit(result, signal),
          signal,
        ),
      watch: (watch, signal) => resumeUpdates(once, { watch }, new RetryCounter(maxRetries, signal), signal),
    };
    this.events = {
      follow: ({ cursor }, signal) => resumeEvents(events, cursor, new RetryCounter(maxRetries, signal), signal),
    };
    this.approvals = open(ApprovalServiceDefinition);
    this.tasks = open(TaskServiceDefinition);
    this.knowledge = open(KnowledgeServiceDefinition);
    this.agents = open(AgentServiceDefinition);
    this.plans = open(PlanServiceDefinition);
    this.evidence = open(EvidenceServiceDefinition);
    this.evals = open(EvalServiceDefinition);
    this.pairs = open(PairServiceDefinition);
    this.keys = open(KeyServiceDefinition);
    this.users = open(UserServiceDefinition);
    this.tenants = open(TenantServiceDefinition);
  }

  /**
   * Sends a message and waits for its answer. Throws if the message ends without one. If the message has a schema,
   * `value` is the parsed answer, which the server has checked against it.
   */
  ask<Value>(
    message: Message<Value> & { schema: Schema<Value> },
    signal?: AbortSignal,
  ): Promise<Outcome & { value: Value }>;
  ask(message: Message, signal?: AbortSignal): Promise<Outcome>;
  async ask(request: Message, signal?: AbortSignal): Promise<Outcome & { value?: unknown }> {
    let outcome: Outcome | undefined;
    for await (const { kind } of this.sessions.chat(request, signal))
      if (kind?.$case === "outcome") outcome = kind.value;
    if (outcome?.status === Status.COMPLETED) {
      return request.schema ? { ...outcome, value: JSON.parse(outcome.text) } : outcome;
    }
    const { code = "failed", message = "The turn failed." } = outcome?.failure ?? {};
    throw new TurnpikeError(outcome?.status === Status.FAILED ? "unavailable" : "conflict", code, message);
  }
}

function connectionOf(url = "", key = ""): Connection {
  const { protocol = "", username, password } = URL.parse(url) ?? {};
  if (!/^https?:$/.test(protocol) || username || password || /[?#]/.test(url)) {
    const message = "Give `url` or set TURNPIKE_URL, such as http://127.0.0.1:7400, with no password or query.";
    throw new TurnpikeError("invalid", "bad_url", message);
  }
  if (!key || /\p{Cc}/u.test(key)) {
    throw new TurnpikeError("unauthenticated", "missing_api_key", "Give `key` or set TURNPIKE_KEY, as one line.");
  }
  return { url, key };
}
