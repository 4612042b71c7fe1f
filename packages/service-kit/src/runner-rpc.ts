import { Catalog } from "@turnpike/contracts/catalog";
import { Activity, ActivityRequest, ProviderHealth, ProviderHealthRequest } from "@turnpike/contracts/console_service";
import { EvalPromptRequest } from "@turnpike/contracts/eval";
import { CurrentPrompt, CurrentPromptRequest } from "@turnpike/contracts/request_record";
import type { RpcMethod } from "@turnpike/nats";

// RPCs that only a turn-runner can answer, because it has the agents' tools and the providers' keys.

export const ACTIVITY: RpcMethod<ActivityRequest, Activity> = {
  service: "turn-runner",
  name: "activity",
  request: ActivityRequest,
  response: Activity,
};

export const PROVIDER_HEALTH: RpcMethod<ProviderHealthRequest, ProviderHealth> = {
  service: "turn-runner",
  name: "provider-health",
  request: ProviderHealthRequest,
  response: ProviderHealth,
};

export const CURRENT_PROMPT: RpcMethod<CurrentPromptRequest, CurrentPrompt> = {
  service: "turn-runner",
  name: "current-prompt",
  request: CurrentPromptRequest,
  response: CurrentPrompt,
};

/** Asks a turn-runner for a variant's whole system prompt, as `instructions`, and for all of its tools. */
export const PROMPT_OF: RpcMethod<EvalPromptRequest, Catalog> = {
  service: "turn-runner",
  name: "prompt",
  request: EvalPromptRequest,
  response: Catalog,
};
