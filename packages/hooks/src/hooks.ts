import { type Config, type Hook, matchesTool } from "@turnpike/config";
import type { Failure } from "@turnpike/contracts/attempt";
import { describeCause } from "@turnpike/contracts/error";
import type { CallOrigin } from "@turnpike/contracts/ledger";
import type { Message, ToolCall, ToolResult } from "@turnpike/contracts/message";
import { presentLabels } from "@turnpike/contracts/origin";
import type { Labels } from "@turnpike/contracts/turn_options";
import type { Address } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import { ask } from "./ask.ts";
import * as subjects from "./subjects.ts";

type Point = Hook["on"][number];

/** The agent that is about to act. */
interface Actor {
  /** Empty for a gateway request. */
  readonly agent: string;
  /** It is the tenant's own, and not the config file's. */
  readonly ownAgent?: boolean | undefined;
}

export interface HookOrigin extends Address, Actor {
  /** The purpose of the model call, if the hook is asked about one. */
  readonly purpose?: string;
  /** The end user of the turn, and the session's tags. */
  readonly labels?: Labels | undefined;
}

type Messages = readonly Message[];

interface ModelCall {
  readonly address: Address;
  readonly origin: CallOrigin;
}

function originOf({ address: { tenant, sessionId }, origin }: ModelCall): HookOrigin {
  const { agent, ownAgent, purpose, user, tags } = origin;
  return { tenant, sessionId, agent, ownAgent, purpose, labels: { user, tags: tags?.values ?? {} } };
}

/** "hook_denied" refuses the one thing that was asked about, and "hook_aborted" ends its turn. */
export interface Denial extends Failure {
  readonly code: "hook_denied" | "hook_aborted";
}

export function isDenial(outcome: object): outcome is Denial {
  return "code" in outcome;
}

/** Calls the hooks of each point in the order of the config. Each hook sees the changes made by those before it. */
export class Hooks {
  readonly #config: () => Config;
  readonly #logger: ServiceContext["logger"];

  constructor({ config, logger }: ServiceContext) {
    this.#config = config;
    this.#logger = logger;
  }

  has(point: Point, actor: Actor, tool?: string): boolean {
    return this.#at(point, actor, tool).length > 0;
  }

  /** A message that no hook has changed is returned as the same object. */
  beforeModel(call: ModelCall, messages: Messages, signal: AbortSignal): Promise<Messages | Denial> {
    return this.#run("beforeModel", originOf(call), undefined, subjects.request, messages, signal);
  }

  afterModel(call: ModelCall, message: Message, signal: AbortSignal): Promise<Message | Denial> {
    return this.#run("afterModel", originOf(call), undefined, subjects.reply, message, signal);
  }

  /**
   * Runs the `beforeTool` hooks and then, if the call needs approval, the `approval` hooks. Both run before a person is
   * asked, so no hook changes a call after it has been approved.
   */
  async beforeTool(
    origin: HookOrigin,
    call: ToolCall,
    needsApproval: boolean,
    signal: AbortSignal,
  ): Promise<ToolCall | Denial> {
    const checked = await this.#run("beforeTool", origin, call.name, subjects.call, call, signal);
    if (isDenial(checked) || !needsApproval) return checked;
    return this.#run("approval", origin, call.name, subjects.call, checked, signal);
  }

  afterTool(origin: HookOrigin, call: ToolCall, result: ToolResult): Promise<ToolResult | Denial> {
    return this.#run("afterTool", origin, call.name, subjects.resultOf(call), result);
  }

  #at(point: Point, { agent, ownAgent }: Actor, tool: string | undefined): [string, Hook][] {
    return Object.entries(this.#config().hooks).filter(
      ([, { on, agents, tenantAgents, tools }]) =>
        on.includes(point) &&
        (ownAgent ? tenantAgents : agents.length === 0 || agents.includes(agent)) &&
        (tools.length === 0 || tool === undefined || matchesTool(tools, tool)),
    );
  }

  async #run<Value>(
    point: Point,
    { labels, ...origin }: HookOrigin,
    tool: string | undefined,
    subject: subjects.Subject<Value>,
    first: Value,
    signal?: AbortSignal,
  ): Promise<Value | Denial> {
    let value = first;
    for (const [name, hook] of this.#at(point, origin, tool)) {
      try {
        const answer = await ask(hook, { point, ...origin, ...presentLabels(labels), ...subject.show(value) }, signal);
        const reason = answer.reason ? `: ${answer.reason}` : ".";
        if (answer.action === "deny") return { code: "hook_denied", message: `Denied by the hook "${name}"${reason}` };
        if (answer.action === "abort") return { code: "hook_aborted", message: `Ended by the hook "${name}"${reason}` };
        if (answer.action === "modify") value = subject.modify(value, answer);
      } catch (error) {
        // The cause may name an internal host, so it goes only to the operator's log. A parser's message is replaced,
        // because it would quote the hook's answer.
        const cause = error instanceof SyntaxError ? "its answer is not JSON" : describeCause(error);
        if (!signal?.aborted) this.#logger.warn({ hook: name, point, cause, ...origin }, "a hook failed");
        if (hook.guard) return { code: "hook_denied", message: `Denied, because the hook "${name}" failed.` };
      }
    }
    return value;
  }
}
