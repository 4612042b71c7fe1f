import type { Providers } from "@turnpike/config";
import type { Candidate } from "@turnpike/contracts/attempt";
import { describeModel, type ModelInfo } from "./catalog/describe.ts";
import { type Endpoint, resolveEndpoint } from "./endpoint.ts";
import type { Environment } from "./well-known.ts";

/** A model at an endpoint. */
export interface Target {
  readonly endpoint: Endpoint;
  readonly model: string;
  readonly info: ModelInfo;
  /** Names it in the shared store. */
  readonly key: string;
}

/** A candidate whose provider cannot be called at all. */
export interface Unusable {
  readonly problem: string;
  readonly info: ModelInfo;
}

export function resolveTarget(
  { provider, model }: Candidate,
  providers: Providers,
  env: Environment,
): Target | Unusable {
  const endpoint = resolveEndpoint(provider, providers, env);
  const override = providers[provider]?.models?.[model] ?? {};
  if (typeof endpoint === "string") return { problem: endpoint, info: describeModel(provider, model, override, env) };
  const key = `${endpoint.id}.${Buffer.from(model).toString("base64url")}`;
  return { endpoint, model, key, info: describeModel(endpoint.vendor, model, override, env) };
}
