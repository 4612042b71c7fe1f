import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import type { Ingress } from "../ingress.ts";
import { type ApiService, apiService } from "./api-service.ts";
import { sessionHandlers } from "./sessions.ts";

/** The public API. */
export function apiServices(ingress: Ingress): ApiService[] {
  const services: ApiService[] = [];
  services.push(apiService(SessionServiceDefinition, sessionHandlers(ingress)));
  return services;
}
