import type { Attempt } from "@turnpike/contracts/attempt";
import type { DecisionRequest } from "@turnpike/contracts/decision";
import type { Decider } from "@turnpike/contracts/plan";
import type { Consultation } from "@turnpike/plans/decide";
import type { NamedPlan } from "@turnpike/routing";
import type { ServiceContext } from "@turnpike/service";
import { openModels } from "@turnpike/service/models";
import { callJudge, chat } from "./chat.ts";
import { fitTo } from "./conversation.ts";
import { custom } from "./custom.ts";
import { DeciderFailure } from "./failure.ts";
import { openAiDecisions } from "./openai-decisions.ts";
import { openConnections, post } from "./post.ts";
import { type Protocol, parseJson } from "./protocol.ts";
import { systemOne } from "./system-one.ts";

const PROTOCOLS: Record<string, Protocol> = {
  "system-one": systemOne,
  "openai-decisions": openAiDecisions,
  custom,
  chat,
};

/** Every decider but `local`. */
export interface OutsideDeciders {
  ask(named: NamedPlan, decider: Decider, request: DecisionRequest): Promise<Consultation>;
  close(): Promise<void>;
}

export async function openOutsideDeciders(context: ServiceContext): Promise<OutsideDeciders> {
  const models = await openModels(context);
  const connections = openConnections();
  return {
    async ask(named, decider, request) {
      const judgeAttempts: Attempt[] = [];
      const signal = AbortSignal.timeout(decider.timeoutMs);
      try {
        const protocol = PROTOCOLS[decider.protocol];
        if (!protocol) throw new DeciderFailure("not_configured", `this release has no protocol "${decider.protocol}"`);
        const fitted = fitTo(decider.maxRequestBytes, request, (some) => protocol(named, decider, some).body);
        const exchange = protocol(named, decider, fitted);
        const body = JSON.stringify(exchange.body);
        const reply = await (protocol === chat
          ? callJudge(models, decider, body, signal, judgeAttempts)
          : post(connections, decider, context.config().deciders, body, signal));
        return { answers: exchange.read(parseJson(reply)), fallbackCause: "", judgeAttempts };
      } catch (error) {
        if (!(error instanceof DeciderFailure)) throw error;
        const failure = signal.aborted ? new DeciderFailure("timeout", `no answer in ${decider.timeoutMs} ms`) : error;
        return { fallbackCause: failure.message, judgeAttempts };
      }
    },
    async close() {
      await Promise.all([connections.destroy(), models.close()]);
    },
  };
}
