import { Decision, DecisionRequest } from "@turnpike/contracts/decision";
import { Route, RouteRequest } from "@turnpike/contracts/route";
import type { Procedure } from "@turnpike/log";

/** Chooses the agent and session for a message that names no agent. */
export const ROUTE: Procedure<RouteRequest, Route> = {
  service: "router",
  name: "route",
  request: RouteRequest,
  response: Route,
};

/** Callers use `Plans.decide`, which bounds the request. */
export const DECIDE: Procedure<DecisionRequest, Decision> = {
  service: "router",
  name: "decide",
  request: DecisionRequest,
  response: Decision,
};
