/** What one tenant has made, for another to try to reach. */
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
}

/** Who may call a method, and what another tenant gets from it. */
export interface Rule {
  /** The least that a key needs. "staff" is any key of the tenant `default`. */
  readonly needs: "viewer" | "user" | "admin" | "staff" | "operator";
  readonly request?: object;
  /** The code that the request ends in for another tenant's admin, if it is not "ok". */
  readonly foreign?: string;
  /** The owner's answer holds the tenant's data, which shows that another's answer could have. */
  readonly shows?: true;
  /** Its action in the audit trail. */
  readonly audit?: string;
}

/** A rule for every method of the API. */
export function apiRules(belongings: Belongings) {
  const { tenant, sessionId, user, blob, taskId: id, pairingCode: code, keyName, document } = belongings;
  const session = { request: { sessionId }, foreign: "unknown_session" };
  const read = (more = {}): Rule => ({ ...session, needs: "viewer", request: { sessionId, ...more }, shows: true });
  const change = (more = {}): Rule => ({ ...session, needs: "user", request: { sessionId, ...more } });
  const list = (request = {}): Rule => ({ needs: "viewer", request, shows: true });
  const task = { request: { id }, foreign: "unknown_task" };
  const ofTenant = { needs: "admin", request: { tenant }, foreign: "not_operator" } as const;
  const pairing = { needs: "admin", request: { code }, foreign: "unknown_pairing" } as const;
  const person = { needs: "admin", request: { name: `ada@${tenant}.example` }, foreign: "unknown_person" } as const;
  const plan = { request: { name: "steady" } };
  const evidence: Rule = { needs: "viewer", request: { plan: "steady" } };
  const planChange = (audit: string): Rule => ({ needs: "operator", request: { name: "missing" }, audit });
  const node = { nodeId: "n1" };
  const numbered = { ...session, request: { id: `${sessionId}.1` } };
  return {
    "AdminService/RebuildProjections": { needs: "operator", audit: "projections rebuild" },
    "AdminService/Backup": { needs: "operator", audit: "backup" },
    "AdminService/ListDamagedSessions": { needs: "operator" },
    "ApprovalService/List": list(),
    "ApprovalService/Answer": { ...numbered, needs: "user", request: { ...numbered.request, approved: true } },
    "ChannelService/ListAccounts": list(),
    "ChannelService/ListReplies": list(),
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
    "EventService/Follow": list(),
    "EvidenceService/GetTimeline": { ...read(), shows: undefined },
    "EvidenceService/GetReport": evidence,
    "EvidenceService/Replay": { ...evidence, request: { plan: "steady", threshold: 0.5 } },
    "EvidenceService/ListExamples": evidence,
    "KeyService/Create": { ...ofTenant, request: { tenant, name: "new" }, audit: "key create" },
    "KeyService/Revoke": { ...ofTenant, request: { tenant, name: keyName }, audit: "key revoke" },
    "KeyService/List": { ...ofTenant, shows: true },
    "KeyService/ListAudit": { ...ofTenant, shows: true },
    "KnowledgeService/Upload": {
      needs: "admin",
      request: { base: "notes", name: "new.md", data: btoa("Some text.") },
      audit: "knowledge upload",
    },
    "KnowledgeService/Delete": {
      needs: "admin",
      request: { base: "notes", name: document },
      foreign: "unknown_document",
      audit: "knowledge delete",
    },
    "KnowledgeService/List": list({ base: "notes" }),
    "KnowledgeService/Search": { needs: "user", request: { bases: ["notes"], query: "classified" }, shows: true },
    "PairService/ListPairs": evidence,
    "PairService/NextPair": evidence,
    "PairService/JudgePair": { needs: "user", request: { id: "missing", verdict: "tie" }, foreign: "unknown_pair" },
    "PairService/GetAgreement": evidence,
    "PersonService/List": { ...ofTenant, shows: true },
    "PersonService/SetLimits": { ...person, audit: "person limit" },
    "PersonService/SignOut": { ...person, audit: "person sign-out" },
    "PersonService/Block": { ...person, audit: "person block" },
    "PersonService/Unblock": { ...person, audit: "person unblock" },
    "PlanService/List": { needs: "viewer" },
    "PlanService/Get": { ...plan, needs: "viewer" },
    "PlanService/ListVersions": { ...plan, needs: "staff" },
    "PlanService/Diff": { ...plan, needs: "staff" },
    "PlanService/SaveDraft": planChange("plan save draft"),
    "PlanService/DiscardDraft": planChange("plan discard draft"),
    "PlanService/Publish": planChange("plan publish"),
    "PlanService/Rollback": planChange("plan rollback"),
    "PlanService/Retire": planChange("plan retire"),
    "ProofService/GetProof": evidence,
    "RouteService/Explain": list({ tenant, conversation: { peerId: "shared name" } }),
    "SessionService/Chat": change({ text: "hi" }),
    "SessionService/Send": change({ text: "hi" }),
    "SessionService/Watch": read(),
    "SessionService/SubmitToolResult": change({ callId: "call", text: "result" }),
    "SessionService/Stop": change(),
    "SessionService/Edit": change({ ...node, text: "new" }),
    "SessionService/Regenerate": change(node),
    "SessionService/Activate": change(node),
    "SessionService/Reset": change(),
    "SessionService/Import": { needs: "user", request: { agent: "main" }, foreign: "invalid_request" },
    "SessionService/GiveFeedback": change({ feedback: { score: 1 } }),
    "SessionService/Erase": { ...ofTenant, request: { tenant, sessionId }, audit: "session erase" },
    "SessionService/List": list(),
    "SessionService/GetTree": read(),
    "SessionService/GetBranch": read(),
    "SessionService/GetBlob": { ...read({ name: blob }), foreign: "missing_blob" },
    "TaskService/Submit": { ...change(), request: { worker: "helper", text: "work", parentId: sessionId } },
    "TaskService/Get": { ...task, needs: "viewer", shows: true },
    "TaskService/Wait": { ...task, needs: "viewer", shows: true },
    "TaskService/Continue": { ...task, needs: "user", request: { id, turn: 1, text: "more" } },
    "TaskService/Cancel": { ...task, needs: "user" },
    "TaskService/List": list(),
    "TenantService/GetUsage": { ...ofTenant, needs: "viewer", request: { tenant, by: ["tenant"] }, shows: true },
    "TenantService/GetBudget": { ...ofTenant, needs: "viewer", shows: true },
    "UserService/Export": { ...ofTenant, request: { tenant, user }, shows: true, audit: "user export" },
    "UserService/Erase": { ...ofTenant, request: { tenant, user: "nobody" }, audit: "user erase" },
  } satisfies Record<string, Rule>;
}
