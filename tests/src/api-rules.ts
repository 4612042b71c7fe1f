/** What one user of one tenant has made, for others to try to reach. */
export interface Belongings {
  readonly tenant: string;
  readonly sessionId: string;
  readonly user: string;
  readonly blob: string;
  readonly taskId: string;
  readonly pairingCode: string;
  readonly keyName: string;
  /** An upload in the knowledge base "notes". */
  readonly document: string;
  /** In the regression set "checked". */
  readonly caseId: string;
  readonly runId: string;
  /** A pair of the plan "compared". */
  readonly pairId: string;
  /** The ids that a hosted agent and the gateway have given their answers, by the path that was asked. */
  readonly answerIds: Readonly<Record<string, string>>;
  readonly gatewayResponse: { readonly id: string; readonly itemId: string };
  readonly hostedItemId: string;
  /** As an MCP call that is still running names its answer. */
  readonly mcpAnswerId: string;
}

/** Who may call a method, and what the others get from it. */
export interface Rule {
  /** The least that a key needs. "staff" is any key of the tenant `default`. */
  readonly needs: "viewer" | "user" | "admin" | "staff" | "operator";
  readonly request?: object;
  /** The code that the request ends in for another tenant's admin, if it is not "ok". */
  readonly foreign?: string;
  /** The code for another user of the same tenant. By default it is `foreign`, unless that is for naming the tenant. */
  readonly peer?: string;
  /** The answer is the whole tenant's, so another user of the tenant may see the owner's words in it. */
  readonly shared?: true;
  /** The code for an admin of the same tenant whose lists of agents and plans are empty, if the method needs them. */
  readonly unlisted?: "agent_not_allowed" | "plan_not_allowed";
  /** The owner's answer holds the tenant's data, which shows that another's answer could have. "chat" is data that no user owns. */
  readonly shows?: true | "chat";
  /** Its action in the audit trail. */
  readonly audit?: string;
}

/** Sign-in's routes give a key no more than anybody. This is the status of each without a cookie or a token. */
export const SIGN_IN_RULES = {
  "GET /auth/options": 200,
  "POST /auth/key": 200,
  "POST /auth/logout": 200,
  "GET /auth/login": 303,
  "GET /auth/callback": 303,
  "POST /auth/device": 401,
  "GET /.well-known/oauth-authorization-server": 200,
  "POST /oauth/device_authorization": 200,
  "POST /oauth/token": 400,
  "POST /oauth/revoke": 200,
};

/**
 * A rule for every method of the API, every HTTP route ("POST /v1/…") and every MCP tool ("mcp …"). One that can be
 * called in several ways has a further rule for each, named after a comma.
 */
export function apiRules(belongings: Belongings) {
  const { tenant, sessionId, user, blob, taskId: id, pairingCode: code, keyName, document } = belongings;
  const session = { request: { sessionId }, foreign: "unknown_session" };
  const read = (more = {}): Rule => ({ ...session, needs: "viewer", request: { sessionId, ...more }, shows: true });
  const change = (more = {}): Rule => ({ ...session, needs: "user", request: { sessionId, ...more } });
  const unlisted = "agent_not_allowed";
  const run = (more = {}): Rule => ({ ...change(more), unlisted });
  const byName: Rule = { needs: "user", request: { agent: "main", session: "shared name", text: "hi" }, unlisted };
  const compared: Rule = { needs: "viewer", request: { plan: "compared" }, shows: true };
  const list = (request = {}): Rule => ({ needs: "viewer", request, shows: true });
  const task = { request: { id }, foreign: "unknown_task" };
  const ofTenant = { needs: "admin", request: { tenant }, foreign: "not_operator" } as const;
  const pairing = { needs: "admin", request: { code }, foreign: "unknown_pairing" } as const;
  const person = { needs: "admin", request: { name: `ada@${tenant}.example` }, foreign: "unknown_person" } as const;
  const plan = { request: { name: "steady" } };
  const evidence: Rule = { needs: "viewer", request: { plan: "steady" } };
  const mine = { name: "mine" };
  const ownPlan: Rule = {
    needs: "viewer",
    request: mine,
    foreign: "unknown_plan",
    peer: "ok",
    shows: true,
    shared: true,
  };
  const planChange = (audit: string): Rule => ({
    needs: "admin",
    request: mine,
    foreign: "unknown_plan",
    unlisted: "plan_not_allowed",
    audit,
  });
  const ownAgent: Rule = { needs: "admin", request: mine, foreign: "unknown_agent", unlisted };
  const newDraft = { request: { name: "new", settings: {} }, foreign: "ok" };
  const { caseId, runId } = belongings;
  const ofSets = (needs: Rule["needs"], request: object, foreign: string): Rule => {
    return { needs, request, foreign, peer: "own_sessions_only", ...(needs === "viewer" && { shows: "chat" }) };
  };
  const set = { set: "checked" };
  const node = { nodeId: "n1" };
  const numbered = { ...session, request: { id: `${sessionId}.1` } };
  return {
    ...httpRules(belongings),
    ...mcpRules(belongings),
    "AdminService/RebuildProjections": { needs: "operator", audit: "projections rebuild" },
    "AdminService/Backup": { needs: "operator", audit: "backup" },
    "AdminService/ListDamagedSessions": { needs: "operator" },
    "AgentService/List": { needs: "viewer" },
    "AgentService/Get": { ...ownAgent, shows: true },
    "AgentService/ListVersions": { ...ownAgent, shows: true },
    "AgentService/GetVersion": { ...ownAgent, shows: true },
    "AgentService/Diff": { ...ownAgent, shows: true },
    "AgentService/SaveDraft": { ...ownAgent, ...newDraft, audit: "agent save draft" },
    "AgentService/DiscardDraft": { ...ownAgent, audit: "agent discard draft" },
    "AgentService/Publish": { ...ownAgent, audit: "agent publish" },
    "AgentService/Rollback": { ...ownAgent, audit: "agent rollback" },
    "AgentService/Retire": { ...ownAgent, audit: "agent retire" },
    "ApprovalService/List": list(),
    "ApprovalService/Answer": {
      ...numbered,
      needs: "user",
      request: { ...numbered.request, approved: true },
      unlisted,
    },
    "ChannelService/ListAccounts": list(),
    "ChannelService/ListReplies": { ...list(), shows: "chat" },
    "ChannelService/ListPairings": { needs: "admin", shows: true },
    "ChannelService/ApprovePairing": { ...pairing, audit: "pairing approve" },
    "ChannelService/RevokePairing": { ...pairing, audit: "pairing revoke" },
    "ChannelService/ResendReply": { ...numbered, needs: "admin", audit: "delivery resend" },
    "ConsoleService/GetProfile": list(),
    "ConsoleService/GetOverview": { needs: "viewer" },
    "ConsoleService/GetHealth": { needs: "staff" },
    "ConsoleService/SearchSessions": list({ text: "classified", inNodes: true }),
    "ConsoleService/GetOutline": read(),
    "ConsoleService/GetNodes": read({ nodeIds: ["n1"] }),
    "ConsoleService/GetStages": { ...read({ nodeIds: ["n1", "n2"] }), shows: undefined },
    "ConsoleService/GetActivity": { ...read(), shows: undefined },
    "EvalService/AddCases": ofSets("user", { ...set, sessionIds: [sessionId] }, "unknown_session"),
    "EvalService/ListSets": ofSets("viewer", {}, "ok"),
    "EvalService/GetSet": ofSets("viewer", set, "unknown_set"),
    "EvalService/ListCases": ofSets("viewer", set, "unknown_set"),
    "EvalService/GetCase": ofSets("viewer", { ...set, caseId }, "unknown_set"),
    "EvalService/StartRun": { ...ofSets("user", { ...set, judge: "compared" }, "unknown_set"), unlisted },
    "EvalService/GetRun": ofSets("viewer", { runId }, "unknown_run"),
    "EvalService/CancelRun": ofSets("user", { runId }, "unknown_run"),
    "EvalService/ListSteps": ofSets("viewer", { runId }, "unknown_run"),
    "EvalService/CompareRuns": {
      ...{ needs: "viewer", request: { baselineRunId: runId, candidateRunId: runId } },
      ...{ foreign: "unknown_run", peer: "own_sessions_only" },
    },
    "EvalService/DeleteCase": ofSets("user", { ...set, caseId }, "unknown_set"),
    "EvalService/DeleteSet": ofSets("user", set, "unknown_set"),
    "EventService/Follow": list(),
    "EvidenceService/GetTimeline": { ...read(), shows: undefined },
    "EvidenceService/GetReport": evidence,
    "EvidenceService/Replay": { ...evidence, request: { plan: "steady", threshold: 0.5 } },
    "EvidenceService/ListExamples": compared,
    "EvidenceService/ListExamples, judged": { ...compared, request: { plan: "compared", judged: true } },
    "KeyService/Create": { ...ofTenant, request: { tenant, name: "new" }, audit: "key create" },
    "KeyService/SetLimits": { ...ofTenant, request: { tenant, name: keyName }, audit: "key limit" },
    "KeyService/Rotate": { ...ofTenant, request: { tenant, name: keyName }, audit: "key rotate" },
    "KeyService/Revoke": { ...ofTenant, request: { tenant, name: keyName }, audit: "key revoke" },
    "KeyService/List": { ...ofTenant, shows: true },
    "KeyService/ListAudit": { ...ofTenant, shows: true },
    "KnowledgeService/Upload": {
      needs: "admin",
      request: { base: "notes", name: "new.md", data: btoa("Some text.") },
      audit: "knowledge upload",
      unlisted,
    },
    "KnowledgeService/Delete": {
      needs: "admin",
      request: { base: "notes", name: document },
      foreign: "unknown_document",
      audit: "knowledge delete",
      unlisted,
    },
    "KnowledgeService/List": { ...list({ base: "notes" }), unlisted },
    "KnowledgeService/Search": {
      needs: "user",
      request: { bases: ["notes"], query: "classified" },
      shows: true,
      shared: true,
      unlisted,
    },
    "PairService/ListPairs": compared,
    "PairService/NextPair": compared,
    "PairService/JudgePair": {
      needs: "user",
      request: { id: belongings.pairId, verdict: "tie" },
      foreign: "unknown_pair",
    },
    "PairService/GetAgreement": evidence,
    "PersonService/List": { ...ofTenant, shows: true },
    "PersonService/SetLimits": { ...person, audit: "person limit" },
    "PersonService/SignOut": { ...person, audit: "person sign-out" },
    "PersonService/Block": { ...person, audit: "person block" },
    "PersonService/Unblock": { ...person, audit: "person unblock" },
    "PersonService/Erase": { ...person, audit: "person erase" },
    "PlanService/List": { needs: "viewer" },
    "PlanService/Get": { ...plan, needs: "viewer" },
    "PlanService/Get, a tenant's own": ownPlan,
    "PlanService/ListVersions": { ...plan, needs: "staff" },
    "PlanService/ListVersions, a tenant's own": ownPlan,
    "PlanService/Diff": { ...plan, needs: "staff" },
    "PlanService/SaveDraft": { ...planChange("plan save draft"), ...newDraft },
    "PlanService/SaveDraft, the operator's": { needs: "operator", request: plan.request, audit: "plan save draft" },
    "PlanService/Publish, the operator's": { needs: "operator", request: plan.request, audit: "plan publish" },
    "PlanService/DiscardDraft": planChange("plan discard draft"),
    "PlanService/Publish": planChange("plan publish"),
    "PlanService/Rollback": planChange("plan rollback"),
    "PlanService/Retire": planChange("plan retire"),
    "ProofService/GetProof": evidence,
    "ProofService/GetProof, a tenant's own": { ...ownPlan, request: { plan: "mine" }, shows: undefined },
    "RouteService/Explain": { needs: "viewer", request: { tenant, conversation: { peerId: "shared name" } } },
    "SessionService/Chat": run({ text: "hi" }),
    "SessionService/Send": run({ text: "hi" }),
    "SessionService/Send, by name": byName,
    "SessionService/Send, to a draft": { ...ownAgent, request: { agent: "mine", draft: true, text: "hi" } },
    "SessionService/Watch": read(),
    "SessionService/SubmitToolResult": run({ callId: "call", text: "result" }),
    "SessionService/Stop": change(),
    "SessionService/Edit": run({ ...node, text: "new" }),
    "SessionService/Regenerate": run(node),
    "SessionService/Activate": run(node),
    "SessionService/Reset": run(),
    "SessionService/Import": {
      ...byName,
      request: {
        agent: "main",
        tree: { nodes: [{ id: "a", turn: 1, message: { role: "ROLE_USER", parts: [{ text: "hi" }] } }], leafId: "a" },
      },
    },
    "SessionService/GiveFeedback": change({ feedback: { score: 1 } }),
    "SessionService/Erase": { ...ofTenant, request: { tenant, sessionId }, audit: "session erase" },
    "SessionService/List": list(),
    "SessionService/List, by user": list({ user }),
    "SessionService/GetTree": read(),
    "SessionService/GetTree, of a task": read({ sessionId: id }),
    "SessionService/GetBranch": read(),
    "SessionService/GetStepRequest": { ...read(), needs: "admin", audit: "session request" },
    "SessionService/GetBlob": { ...read({ name: blob }), foreign: "missing_blob", peer: "unknown_session" },
    "TaskService/Submit": { ...run(), request: { worker: "helper", text: "work", parentId: sessionId } },
    "TaskService/Get": { ...task, needs: "viewer", shows: true },
    "TaskService/Wait": { ...task, needs: "viewer", shows: true },
    "TaskService/Continue": { ...task, needs: "user", request: { id, turn: 1, text: "more" }, unlisted },
    "TaskService/Cancel": { ...task, needs: "user" },
    "TaskService/List": list(),
    "TaskService/List, by parent": { ...session, needs: "viewer", request: { parentId: sessionId } },
    "TenantService/GetUsage": { ...ofTenant, needs: "viewer", request: { tenant, by: ["tenant"] }, shows: true },
    "TenantService/GetUsage, by caller": list({ by: ["key", "user"] }),
    "TenantService/GetBudget": { ...ofTenant, needs: "viewer", shows: true },
    "TenantService/ListBudgets": { ...ofTenant, needs: "viewer" },
    "UserService/Export": { ...ofTenant, request: { tenant, user }, shows: true, audit: "user export" },
    "UserService/Erase": { ...ofTenant, request: { tenant, user: "nobody" }, audit: "user erase" },
  } satisfies Record<string, Rule>;
}

/** `{id}` in a route stands for the request's `id`. */
function httpRules({ answerIds, gatewayResponse, hostedItemId }: Belongings): Record<string, Rule> {
  const messages = [{ role: "user", content: "hi" }];
  const prompts = {
    "/v1/chat/completions": { messages },
    "/v1/responses": { input: messages },
    "/v1/messages": { messages, max_tokens: 100 },
  };
  const onAgent = (request: object): Rule => ({
    needs: "user",
    request: { model: "agent/main", ...request },
    unlisted: "agent_not_allowed",
  });
  const onPlan = (request: object, model = "steady"): Rule => ({
    needs: "user",
    request: { model, ...request },
    unlisted: "plan_not_allowed",
  });
  const following = (id: string | undefined) => ({ input: messages, previous_response_id: id });
  const referring = (id: string) => ({ input: [{ type: "item_reference", id }, ...messages] });
  const [noResponse, noItem] = ["previous_response_not_found", "item_not_found"].map((foreign) => ({
    foreign,
    shows: true as const,
  }));
  return {
    ...Object.fromEntries(
      Object.entries(prompts).flatMap(([path, prompt]) => [
        [`POST ${path}`, onAgent(prompt)],
        [`POST ${path}, on a plan`, onPlan(prompt)],
        [`POST ${path}, on an alias`, onPlan(prompt, "alias")],
        [
          `GET ${path}/{id}`,
          { needs: "viewer", request: { id: answerIds[path] }, foreign: "response_not_found", shows: true },
        ],
      ]),
    ),
    "POST /v1/responses, after an agent's": { ...onAgent(following(answerIds["/v1/responses"])), ...noResponse },
    "POST /v1/responses, after the gateway's": { ...onPlan(following(gatewayResponse.id)), ...noResponse },
    "POST /v1/responses, with an agent's item": { ...onPlan(referring(hostedItemId)), ...noItem },
    "POST /v1/responses, with the gateway's item": { ...onPlan(referring(gatewayResponse.itemId)), ...noItem },
    "POST /v1/messages/count_tokens": { needs: "user", request: { model: "steady", messages } },
    "POST /v1/embeddings": onPlan({ input: "hi" }, "vectors"),
    "GET /v1/models": { needs: "viewer" },
    "GET /v1/models/{id}": { needs: "viewer", request: { id: "agent/main" }, unlisted: "agent_not_allowed" },
    "GET /v1/models/{id}, of a plan": { needs: "viewer", request: { id: "steady" }, unlisted: "plan_not_allowed" },
  };
}

/** A caller with empty lists is offered none of the tools. */
function mcpRules({ sessionId: session, taskId: task, mcpAnswerId }: Belongings): Record<string, Rule> {
  const ofSession = { needs: "user", foreign: "unknown_session" } as const;
  const ofTask = { needs: "user", foreign: "unknown_task" } as const;
  return {
    "mcp ask_main": { needs: "user", request: { text: "hi", idempotency_key: "classified" } },
    "mcp ask_main, in a session": { ...ofSession, request: { session, text: "hi", wait_seconds: 1 } },
    "mcp turn_wait": { needs: "viewer", request: { answer_id: mcpAnswerId }, foreign: "unknown_answer", shows: true },
    "mcp turn_stop": { ...ofSession, request: { session } },
    "mcp task_submit": { needs: "user", request: { worker: "helper", text: "work", idempotency_key: "mine" } },
    "mcp task_check": { ...ofTask, needs: "viewer", request: { task }, shows: true },
    "mcp task_continue": { ...ofTask, request: { task, turn: 1, text: "more" } },
    "mcp task_cancel": { ...ofTask, request: { task } },
  };
}
