import { Decision, DecisionRequest } from "@turnpike/contracts/decision";
import type { Procedure } from "@turnpike/nats";

/** Asks the router for a decision. Call it through `Plans.decide`, which cuts the request to the size of a message. */
export const DECIDE: Procedure<DecisionRequest, Decision> = {
  service: "router",
  name: "decide",
  request: DecisionRequest,
  response: Decision,
};
