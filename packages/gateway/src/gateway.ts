import { readPrompt } from "@turnpike/client-protocols";
import { Status } from "@turnpike/contracts/event";
import type { Feedback } from "@turnpike/contracts/inbound";
import { Outcome } from "@turnpike/contracts/session_service";
import type { AuthenticatedRequest, ModelExchange } from "@turnpike/http";
import { openInference } from "@turnpike/inference";
import type { Address } from "@turnpike/nats";
import type { Plans } from "@turnpike/plans";
import { invalid, type ServiceContext } from "@turnpike/service-kit";
import { rateStage } from "@turnpike/session/stage";
import { Sampler } from "@turnpike/shadows";
import { Tasks } from "@turnpike/tasks";
import type { Caller } from "@turnpike/tenancy";
import { preloadVocabulary } from "@turnpike/tokens";
import { WriteBacklog } from "./backlog.ts";
import { serveEmbeddings } from "./embeddings.ts";
import { getModel, listModels } from "./model-list.ts";
import { serve } from "./serve.ts";
import { GatewaySessions } from "./sessions.ts";
import { countPrompt } from "./size.ts";
import { UnnamedSessions } from "./unnamed-sessions.ts";

/** Routes and records the model requests of callers that run their own agent loop and keep their own history. */
export interface Gateway {
  serve(exchange: ModelExchange): Promise<void>;
  embed(exchange: AuthenticatedRequest): Promise<void>;
  countTokens(exchange: ModelExchange): number;
  listModels(caller: Caller): object;
  getModel(caller: Caller, id: string): Promise<object>;
  /** Records a person's rating, which the session's next decision then reads. */
  giveFeedback(address: Address, feedback: Feedback): Promise<Outcome>;
  close(): Promise<void>;
}

export async function openGateway(service: ServiceContext, plans: Plans): Promise<Gateway> {
  const { bus, logger } = service;
  const inference = await openInference(service);
  preloadVocabulary();
  const onError = (err: unknown) => logger.error({ err }, "Cannot read or write a gateway session's evidence.");
  const backlog = new WriteBacklog(onError);
  const sessions = new GatewaySessions(bus, backlog, onError);
  const stopListening = bus.live.onNotification("gateways", (erased) => sessions.forget(erased));
  const unnamedSessions = new UnnamedSessions(bus, backlog, sessions);
  const sampler = new Sampler(service, plans.store);
  const context = {
    ...service,
    plans,
    inference,
    tasks: new Tasks(service),
    sampler,
    sessions,
    unnamedSessions,
    backlog,
  };
  return {
    serve: (exchange) => serve(context, exchange),
    embed: (exchange) => serveEmbeddings(context, exchange),
    countTokens: ({ protocol, body }) => countPrompt(readPrompt(protocol, body)),
    listModels: (caller) => listModels(context, caller),
    getModel: (caller, id) => getModel(context, caller, id),
    async giveFeedback(address, feedback) {
      const rating = rateStage(feedback, (await sessions.load(address)).lastStage);
      if ("code" in rating) throw invalid(rating.message, rating.code);
      await sessions.recordOrThrow(address, { type: "RecordFeedback", feedback: rating.feedback });
      return Outcome.create({ sessionId: address.sessionId, status: Status.COMPLETED, text: rating.reply });
    },
    async close() {
      stopListening();
      await inference.close();
      await backlog.drain();
      await sampler.close();
    },
  };
}
