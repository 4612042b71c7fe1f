import type { Feedback } from "@turnpike/contracts/inbound";
import type { Outcome } from "@turnpike/contracts/session_service";
import type { ModelExchange } from "@turnpike/http";
import type { Address } from "@turnpike/log";
import type { Models } from "@turnpike/models";
import type { Plans } from "@turnpike/plans";
import { readPrompt } from "@turnpike/protocols";
import type { ServiceContext } from "@turnpike/service";
import { openModels } from "@turnpike/service/models";
import { giveFeedback } from "./feedback.ts";
import { Journals } from "./journals.ts";
import { getModel, listModels } from "./model-list.ts";
import { serve } from "./serve.ts";
import { countPrompt } from "./size.ts";

/** Routes and records the requests of callers that own their loop and their history. */
export interface Gateway {
  serve(exchange: ModelExchange): Promise<void>;
  countTokens(exchange: ModelExchange): number;
  listModels(): object;
  getModel(id: string): Promise<object>;
  giveFeedback(address: Address, feedback: Feedback, lastStage: number): Promise<Outcome>;
  close(): Promise<void>;
}

/** What the gateway's requests share. */
export interface GatewayContext extends ServiceContext {
  readonly plans: Plans;
  readonly models: Models;
  readonly journals: Journals;
}

export async function openGateway(service: ServiceContext, plans: Plans): Promise<Gateway> {
  const context = { ...service, plans, models: await openModels(service), journals: new Journals(service) };
  return {
    serve: (exchange) => serve(context, exchange),
    countTokens: ({ protocol, body }) => countPrompt(readPrompt(protocol, body)),
    listModels: () => listModels(context),
    getModel: (id) => getModel(context, id),
    giveFeedback: (address, feedback, lastStage) =>
      giveFeedback(context.journals.of(address), address, feedback, lastStage),
    async close() {
      await context.models.close();
      await context.journals.close();
    },
  };
}
