import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { RouteServiceDefinition } from "@turnpike/contracts/route";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import type { Ingress } from "../ingress.ts";
import { adminHandlers } from "./admin.ts";
import { type ApiService, apiService } from "./api-service.ts";
import { approvalHandlers } from "./approvals.ts";
import { channelHandlers } from "./channels.ts";
import { consoleHandlers } from "./console.ts";
import { eventHandlers } from "./events.ts";
import { evidenceHandlers } from "./evidence.ts";
import { keyHandlers } from "./keys.ts";
import { planHandlers } from "./plans.ts";
import { routeHandlers } from "./routes.ts";
import { sessionHandlers } from "./sessions.ts";
import { taskHandlers } from "./tasks.ts";
import { tenantHandlers } from "./tenants.ts";

/** The public API. */
export function apiServices(ingress: Ingress): ApiService[] {
  return [
    apiService(SessionServiceDefinition, sessionHandlers(ingress)),
    apiService(PlanServiceDefinition, planHandlers(ingress)),
    apiService(RouteServiceDefinition, routeHandlers(ingress)),
    apiService(EvidenceServiceDefinition, evidenceHandlers(ingress)),
    apiService(AdminServiceDefinition, adminHandlers(ingress)),
    apiService(ApprovalServiceDefinition, approvalHandlers(ingress)),
    apiService(KeyServiceDefinition, keyHandlers(ingress)),
    apiService(TaskServiceDefinition, taskHandlers(ingress)),
    apiService(EventServiceDefinition, eventHandlers(ingress)),
    apiService(TenantServiceDefinition, tenantHandlers(ingress)),
    apiService(ChannelServiceDefinition, channelHandlers(ingress)),
    apiService(ConsoleServiceDefinition, consoleHandlers(ingress)),
  ];
}
