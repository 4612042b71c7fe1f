import { Decision, DecisionRequest } from "@turnpike/contracts/decision";
import type { RpcMethod } from "@turnpike/nats";

/** Asks the router for a decision. Call it through `Plans.decide`, which cuts the request to the size of a message. */
export const DECIDE: RpcMethod<DecisionRequest, Decision> = {
  service: "router",
  name: "decide",
  request: DecisionRequest,
  response: Decision,
};
