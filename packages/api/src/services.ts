import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import { AgentServiceDefinition } from "@turnpike/contracts/agent_service";
import { ApprovalServiceDefinition } from "@turnpike/contracts/approval_service";
import { ChannelServiceDefinition } from "@turnpike/contracts/channel_service";
import { ConsoleServiceDefinition } from "@turnpike/contracts/console_service";
import { EvalServiceDefinition } from "@turnpike/contracts/eval_service";
import { EventServiceDefinition } from "@turnpike/contracts/event_service";
import { EvidenceServiceDefinition } from "@turnpike/contracts/evidence_service";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { KnowledgeServiceDefinition } from "@turnpike/contracts/knowledge_service";
import { PairServiceDefinition } from "@turnpike/contracts/pair_service";
import { PersonServiceDefinition } from "@turnpike/contracts/person_service";
import { PlanServiceDefinition } from "@turnpike/contracts/plan_service";
import { ProofServiceDefinition } from "@turnpike/contracts/proof_service";
import { RouteServiceDefinition } from "@turnpike/contracts/route";
import { SessionServiceDefinition } from "@turnpike/contracts/session_service";
import { TaskServiceDefinition } from "@turnpike/contracts/task_service";
import { TenantServiceDefinition } from "@turnpike/contracts/tenant";
import { UserServiceDefinition } from "@turnpike/contracts/user_service";
import { adminHandlers } from "./admin.ts";
import { agentHandlers } from "./agents.ts";
import { type ApiService, apiService, withOwnership } from "./api-service.ts";
import { approvalHandlers } from "./approvals.ts";
import { channelHandlers } from "./channels.ts";
import { consoleHandlers } from "./console.ts";
import type { ApiContext } from "./context.ts";
import { evalHandlers } from "./evals/index.ts";
import { eventHandlers } from "./events.ts";
import { evidenceHandlers } from "./evidence.ts";
import { keyHandlers } from "./keys.ts";
import { knowledgeHandlers } from "./knowledge.ts";
import { pairHandlers } from "./pairs.ts";
import { personHandlers } from "./people.ts";
import { planHandlers } from "./plans.ts";
import { proofHandlers } from "./proof.ts";
import { routeHandlers } from "./routes.ts";
import { sessionHandlers } from "./sessions.ts";
import { taskHandlers } from "./tasks.ts";
import { tenantHandlers } from "./tenants.ts";
import { userHandlers } from "./users/index.ts";

export function apiServices(api: ApiContext): ApiService[] {
  return [
    apiService(SessionServiceDefinition, sessionHandlers(api)),
    apiService(PlanServiceDefinition, planHandlers(api)),
    apiService(AgentServiceDefinition, agentHandlers(api)),
    apiService(RouteServiceDefinition, routeHandlers(api)),
    apiService(EvidenceServiceDefinition, evidenceHandlers(api)),
    apiService(PairServiceDefinition, pairHandlers(api)),
    apiService(ProofServiceDefinition, proofHandlers(api)),
    apiService(EvalServiceDefinition, evalHandlers(api)),
    apiService(AdminServiceDefinition, adminHandlers(api)),
    apiService(ApprovalServiceDefinition, approvalHandlers(api)),
    apiService(KeyServiceDefinition, keyHandlers(api)),
    apiService(PersonServiceDefinition, personHandlers(api)),
    apiService(TaskServiceDefinition, taskHandlers(api)),
    apiService(KnowledgeServiceDefinition, knowledgeHandlers(api)),
    apiService(EventServiceDefinition, eventHandlers(api)),
    apiService(TenantServiceDefinition, tenantHandlers(api)),
    apiService(UserServiceDefinition, userHandlers(api)),
    apiService(ChannelServiceDefinition, channelHandlers(api)),
    apiService(ConsoleServiceDefinition, consoleHandlers(api)),
  ].map((service) => withOwnership(api.context.bus, service));
}
