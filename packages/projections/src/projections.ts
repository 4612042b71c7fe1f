import type { RebuildProgress } from "@turnpike/contracts/admin_service";
import type { ListApprovalsRequest, ListApprovalsResponse } from "@turnpike/contracts/approval_service";
import type { ListRepliesRequest, ListRepliesResponse } from "@turnpike/contracts/channel_service";
import type {
  NodesRequest,
  Overview,
  ProjectionLag,
  SearchSessionsRequest,
  SearchSessionsResponse,
} from "@turnpike/contracts/console_service";
import type {
  ListExamplesRequest,
  ListExamplesResponse,
  ReplayRequest,
  ReportRequest,
  Timeline,
  TimelineRequest,
} from "@turnpike/contracts/evidence_service";
import type { Node } from "@turnpike/contracts/node";
import type { Agreement, ListPairsRequest, ListPairsResponse } from "@turnpike/contracts/pair_service";
import type { ReplayResult, Report } from "@turnpike/contracts/report";
import type { Savings } from "@turnpike/contracts/savings";
import type {
  GetBranchRequest,
  GetTreeRequest,
  ListSessionsRequest,
  ListSessionsResponse,
  NodePage,
} from "@turnpike/contracts/session_view";
import type { ListTasksRequest, ListTasksResponse } from "@turnpike/contracts/task_service";
import type { GetUsageRequest, GetUsageResponse } from "@turnpike/contracts/tenant";
import type { Address } from "@turnpike/nats";
import type { ServiceContext } from "@turnpike/service-kit";
import { type ApprovalReach, listApprovals } from "./approvals.ts";
import { readLag, readOverview } from "./console/overview.ts";
import { searchSessions } from "./console/search.ts";
import { readNodes, readShape, readStages, type Shape } from "./console/session.ts";
import { listExamples } from "./evidence/examples.ts";
import type { PlanFacts } from "./evidence/plan-facts.ts";
import { readReplay } from "./evidence/replay.ts";
import { readReport } from "./evidence/report.ts";
import { readSavings } from "./evidence/savings.ts";
import { readTimeline } from "./evidence/timeline.ts";
import { readBranch, readPath, readTree } from "./nodes.ts";
import type { Reach } from "./owner.ts";
import { purged } from "./purged.ts";
import { ProjectionReader } from "./reader.ts";
import { rebuild } from "./rebuild.ts";
import { listReplies } from "./replies.ts";
import { listSessions } from "./sessions.ts";
import { readAgreement } from "./shadows/agreement.ts";
import { listPairs, readPair, readUnreviewed, type StoredPair } from "./shadows/pairs.ts";
import { readSamplePage, type SamplePage, type SamplePageRequest } from "./shadows/sample-pages.ts";
import { readPrompts, type SampleKey } from "./shadows/samples.ts";
import { listTasks } from "./tasks.ts";
import { readUsage } from "./usage.ts";
import { type EndUser, readUserSessions, type UserSession } from "./users.ts";

/**
 * What Postgres knows of the log. A read sees the commits that its session, or its tenant, had stored before it began.
 * It throws `unavailable` if Postgres is down, or if the projector does not get to those within a few seconds.
 */
export interface Projections {
  list(reach: Reach, request: ListSessionsRequest): Promise<ListSessionsResponse>;
  tree(tenant: string, request: GetTreeRequest): Promise<NodePage>;
  branch(tenant: string, request: GetBranchRequest): Promise<NodePage>;
  /** The nodes from a root to this one. */
  path(address: Address, nodeId: string): Promise<Node[]>;
  replies(reach: Reach, request: ListRepliesRequest): Promise<ListRepliesResponse>;
  approvals(reach: ApprovalReach, request: ListApprovalsRequest): Promise<ListApprovalsResponse>;
  tasks(reach: Reach, request: ListTasksRequest): Promise<ListTasksResponse>;
  timeline(tenant: string, request: TimelineRequest): Promise<Timeline>;
  report(tenant: string, request: ReportRequest, facts: PlanFacts): Promise<Report>;
  /** Without a tenant, it sums every tenant's. */
  savings(tenant: string | undefined, request: ReportRequest, facts: PlanFacts): Promise<Savings>;
  replay(tenant: string, request: ReplayRequest, facts: PlanFacts): Promise<ReplayResult>;
  examples(reach: Reach, request: ListExamplesRequest, facts: PlanFacts): Promise<ListExamplesResponse>;
  overview(tenant: string, sinceMs: number, factsOf: (plan: string) => PlanFacts): Promise<Overview>;
  search(reach: Reach, request: SearchSessionsRequest): Promise<SearchSessionsResponse>;
  shape(address: Address): Promise<Shape>;
  nodes(tenant: string, request: NodesRequest): Promise<NodePage>;
  stages(tenant: string, request: NodesRequest): Promise<Timeline>;
  /** Without a tenant, it sums every tenant's. */
  usage(tenant: string | undefined, request: GetUsageRequest): Promise<GetUsageResponse>;
  /** The next of the sessions that a user has a part in, by id. An empty page is the last. */
  userSessions(user: EndUser, afterId: string): Promise<UserSession[]>;
  /** What a user's model calls cost on each day. */
  userUsage(user: EndUser): Promise<GetUsageResponse>;
  /** The next of a plan's samples. Without a tenant, every tenant's. */
  samplePage(tenant: string | undefined, request: SamplePageRequest): Promise<SamplePage>;
  /** The prompt of each sample, or undefined where it was erased or never stored. */
  prompts(samples: readonly SampleKey[]): Promise<(string | undefined)[]>;
  pairs(reach: Reach, request: ListPairsRequest): Promise<ListPairsResponse>;
  pair(tenant: string, id: string): Promise<StoredPair | undefined>;
  /** The next pair in a person's queue, and the queue's length. */
  unreviewed(reach: Reach, of: { plan: string; author: string }): ReturnType<typeof readUnreviewed>;
  /** People's agreement with a plan's judge, and its bias. Without a tenant, it counts every tenant's verdicts. */
  agreement(tenant: string | undefined, plan: string): Promise<Agreement>;
  /** The one read that does not wait for the projector. */
  lag(): Promise<ProjectionLag>;
  /** Has the projector fill new tables and swap them in, and follows its progress. */
  rebuild(signal: AbortSignal): AsyncIterable<RebuildProgress>;
  /** Whether the bytes of erased rows have left Postgres's files. It waits up to ten seconds for that. */
  purged(erased: Pick<Address, "tenant">): Promise<boolean>;
  close(): Promise<void>;
}

/** Connects at the first read. */
export function openProjections(context: ServiceContext): Projections {
  const reader = new ProjectionReader(context);
  /** A charge may be stored a moment after its call's answer, so a read of spending first waits for this process's. */
  const readSpend: ProjectionReader["read"] = async (scope, query) => {
    await context.ledger.flush();
    return reader.read(scope, query);
  };
  return {
    list: (reach, request) => reader.read({ tenant: reach.tenant }, (sql) => listSessions(sql, reach, request)),
    tree: (tenant, request) =>
      reader.read({ tenant, sessionId: request.sessionId }, (sql) => readTree(sql, tenant, request)),
    branch: (tenant, request) =>
      reader.read({ tenant, sessionId: request.sessionId }, (sql) => readBranch(sql, tenant, request)),
    path: (address, nodeId) => reader.read(address, (sql) => readPath(sql, address, nodeId)),
    replies: (reach, request) =>
      reader.read({ tenant: reach.tenant, sessionId: request.sessionId || undefined }, (sql) =>
        listReplies(sql, reach, request),
      ),
    approvals: (reach, request) =>
      reader.read({ tenant: reach.tenant, sessionId: request.sessionId || undefined }, (sql) =>
        listApprovals(sql, reach, request),
      ),
    tasks: (reach, request) => reader.read({ tenant: reach.tenant }, (sql) => listTasks(sql, reach, request)),
    // A timeline includes the cost of the session's tasks, which are other sessions of the tenant.
    timeline: (tenant, request) => reader.read({ tenant }, (sql) => readTimeline(sql, tenant, request)),
    report: (tenant, request, facts) => readSpend({ tenant }, (sql) => readReport(sql, tenant, request, facts)),
    savings: (tenant, request, facts) => readSpend(scopeOf(tenant), (sql) => readSavings(sql, tenant, request, facts)),
    replay: (tenant, request, facts) => reader.read({ tenant }, (sql) => readReplay(sql, tenant, request, facts)),
    examples: (reach, request, facts) =>
      reader.read({ tenant: reach.tenant }, (sql) => listExamples(sql, reach, request, facts)),
    overview: (tenant, sinceMs, factsOf) => readSpend({ tenant }, (sql) => readOverview(sql, tenant, sinceMs, factsOf)),
    search: (reach, request) => reader.read({ tenant: reach.tenant }, (sql) => searchSessions(sql, reach, request)),
    shape: (address) => reader.read(address, (sql) => readShape(sql, address)),
    nodes: (tenant, request) =>
      reader.read({ tenant, sessionId: request.sessionId }, (sql) => readNodes(sql, tenant, request)),
    stages: (tenant, request) => reader.read({ tenant }, (sql) => readStages(sql, tenant, request)),
    usage: (tenant, request) => readSpend(scopeOf(tenant), (sql) => readUsage(sql, context, tenant, request)),
    userSessions: (user, afterId) =>
      reader.read({ tenant: user.tenant }, (sql) => readUserSessions(sql, user, afterId)),
    userUsage: ({ tenant, names }) =>
      readSpend({ tenant }, (sql) => readUsage(sql, context, tenant, { by: ["day"], users: names })),
    samplePage: (tenant, request) => reader.read(scopeOf(tenant), (sql) => readSamplePage(sql, tenant, request)),
    prompts: (samples) => reader.read(undefined, (sql) => readPrompts(sql, samples)),
    pairs: (reach, request) => reader.read({ tenant: reach.tenant }, (sql) => listPairs(sql, reach, request)),
    pair: (tenant, id) => reader.read({ tenant }, (sql) => readPair(sql, tenant, id)),
    unreviewed: (reach, of) => reader.read({ tenant: reach.tenant }, (sql) => readUnreviewed(sql, reach, of)),
    agreement: (tenant, plan) => reader.read(scopeOf(tenant), (sql) => readAgreement(sql, tenant, plan)),
    lag: () => reader.withoutWaiting((sql) => readLag(sql, context.bus.log)),
    rebuild: (signal) => rebuild(reader, context.bus.log, signal),
    purged: (erased) => purged(reader, context.bus.log, erased),
    close: () => reader.close(),
  };
}

function scopeOf(tenant: string | undefined) {
  return tenant === undefined ? undefined : { tenant };
}
