import { type Config, modelRefusal } from "@turnpike/config";
import type { Failure } from "@turnpike/contracts/attempt";
import { modelName } from "@turnpike/contracts/candidates";
import { ownerOf, shortName } from "@turnpike/contracts/owned-name";
import type { ModelCall } from "./model-call.ts";

/**
 * A call of a tenant's own plan without the candidates that the operator no longer allows, or a failure if none is left.
 * Any other call is returned as it is. A decider's model is the operator's choice.
 */
export function withAllowedCandidates(config: () => Config, call: ModelCall): ModelCall | Failure {
  const { plan = call.origin.plan } = call;
  const owner = ownerOf(plan);
  if (owner !== call.address.tenant || call.origin.purpose === "decider") return call;
  const refusals = call.candidates.map((candidate) => modelRefusal(config(), owner, modelName(candidate)));
  if (!refusals.some(Boolean)) return call;
  const candidates = call.candidates.filter((_, at) => !refusals[at]);
  if (candidates.length > 0) return { ...call, candidates };
  return { code: "not_allowed", message: `Plan "${shortName(plan)}" cannot run: ${refusals[0]}.` };
}
