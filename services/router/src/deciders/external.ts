import type { Attempt } from "@turnpike/contracts/attempt";
import type { DecisionRequest } from "@turnpike/contracts/decision";
import { CallOrigin } from "@turnpike/contracts/ledger";
import type { Message } from "@turnpike/contracts/message";
import type { Decider } from "@turnpike/contracts/plan";
import { Hooks, isDenial } from "@turnpike/hooks";
import { openConnections } from "@turnpike/http/post";
import { type ModelCallContext, openInference } from "@turnpike/inference";
import { credentialsFor } from "@turnpike/plans";
import type { DeciderResult } from "@turnpike/plans/decide";
import type { NamedPlan } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service-kit";
import { callJudge, chat } from "./chat.ts";
import { fitTo } from "./conversation.ts";
import { custom } from "./custom.ts";
import { DeciderFailure } from "./failure.ts";
import { messagesOf, withMessages } from "./hook-messages.ts";
import { openAiDecisions } from "./openai-decisions.ts";
import { post } from "./post.ts";
import { type DeciderProtocol, parseJson } from "./protocol.ts";
import { systemOne } from "./system-one.ts";

const PROTOCOLS: Record<string, DeciderProtocol> = {
  "system-one": systemOne,
  "openai-decisions": openAiDecisions,
  custom,
  chat,
};

/** Asks the deciders that run outside Turnpike, which is all of them except `local`. */
export interface ExternalDeciders {
  ask(named: NamedPlan, decider: Decider, request: DecisionRequest): Promise<DeciderResult>;
  close(): Promise<void>;
}

/** The context of one request to a decider. */
interface Question extends ModelCallContext {
  /** The texts that the decider would be shown, as messages for the hooks. */
  readonly messages: readonly Message[];
  readonly signal: AbortSignal;
  /** Collects a chat model's attempts. */
  readonly attempts: Attempt[];
}

export async function openExternalDeciders(context: ServiceContext): Promise<ExternalDeciders> {
  const inference = await openInference(context);
  const hooks = new Hooks(context);
  const connections = openConnections();

  async function consult(named: NamedPlan, decider: Decider, request: DecisionRequest, call: Question) {
    const protocol = PROTOCOLS[decider.protocol];
    if (!protocol) throw new DeciderFailure("not_configured", `this release has no protocol "${decider.protocol}"`);
    let exchange: ReturnType<DeciderProtocol> | undefined;
    const bodyOf = (passed: readonly Message[]) => {
      const shown = withMessages(request, passed);
      const fitted = fitTo(decider.maxRequestBytes, shown, (some) => protocol(named, decider, some).body);
      exchange = protocol(named, decider, fitted);
      return JSON.stringify(exchange.body);
    };
    const reply = await (protocol === chat
      ? callJudge(inference, decider, call, bodyOf, call.attempts)
      : askService(decider, call, bodyOf));
    return exchange?.read(parseJson(reply));
  }

  /**
   * Asks a decision service. It is not a model and has no price, but it sees the conversation, so the `beforeModel`
   * hooks run first.
   */
  async function askService(decider: Decider, call: Question, bodyOf: (passed: readonly Message[]) => string) {
    await context.ledger.requireBudget(call.address.tenant, call.origin.key);
    const passed = await hooks.beforeModel(call, call.messages, call.signal);
    if (isDenial(passed)) throw new DeciderFailure("unavailable", passed.code);
    const settings = credentialsFor(decider, context.config().deciders);
    if (!settings) {
      throw new DeciderFailure(
        "not_configured",
        `the config has no decider "${decider.name}" at the version's address`,
      );
    }
    return post(connections, decider.url, settings, bodyOf(passed), call.signal);
  }

  return {
    async ask(named, decider, request) {
      const { tenant, sessionId = "" } = request;
      const { name: plan, version } = named;
      // A decision for a regression run is that run's cost, and must not count in the plan's report.
      const purpose = request.origin?.purpose === "eval" ? "eval" : "decider";
      const origin = CallOrigin.create({ ...request.origin, purpose, plan, version, category: "" });
      const signal = AbortSignal.timeout(decider.timeoutMs);
      const attempts: Attempt[] = [];
      const call = { address: { tenant, sessionId }, origin, messages: messagesOf(request), signal, attempts };
      try {
        return { answers: await consult(named, decider, request, call), fallbackCause: "", judgeAttempts: attempts };
      } catch (error) {
        if (!(error instanceof DeciderFailure)) throw error;
        const failure = signal.aborted ? new DeciderFailure("timeout", `no answer in ${decider.timeoutMs} ms`) : error;
        return { fallbackCause: failure.message, judgeAttempts: attempts };
      }
    },
    async close() {
      await Promise.all([connections.destroy(), inference.close()]);
    },
  };
}
