import type { Delegation } from "@turnpike/contracts/evidence_service";
import { Session } from "@turnpike/contracts/session_view";
import { Spend } from "@turnpike/contracts/spend";
import { Task } from "@turnpike/contracts/task";
import type { ListTasksRequest, ListTasksResponse } from "@turnpike/contracts/task_service";
import { gatewaySessionOf } from "@turnpike/tasks";
import { isInReach, type Reach } from "./owner.ts";
import { fitPage, pageLimit, pageToken, readPageToken } from "./pages.ts";
import { columnText, NANO, type Sql } from "./store/index.ts";

const TIMELINE_TASKS = 200;

export async function listTasks(sql: Sql, reach: Reach, request: ListTasksRequest): Promise<ListTasksResponse> {
  const { worker, parentId } = request;
  const limit = pageLimit(request.limit);
  const [before = Number.MAX_SAFE_INTEGER] = readPageToken(request.pageToken);
  // A task that has a parent belongs to the parent's owner, which earlier releases did not record with the task.
  const rows = await sql<{ sequence: number; body: Uint8Array }[]>`
    select sequence::float8, body from tasks as t
    where tenant = ${reach.tenant} and sequence < ${before}::int8
      and (${isInReach(sql, reach, "t.parent_id")} or (t.parent_id = '' and ${isInReach(sql, reach, "t.session_id")}))
      ${worker ? sql`and worker = ${columnText(worker)}` : sql``}
      ${parentId ? sql`and parent_id = ${columnText(parentId)}` : sql``}
    order by t.sequence desc limit ${limit + 1}`;
  const page = fitPage(rows.slice(0, limit), ({ body }) => body.length);
  const last = page.at(-1);
  return {
    tasks: page.map(({ body }) => Task.decode(body)),
    nextPageToken: last && page.length < rows.length ? pageToken(last.sequence) : "",
  };
}

/** What a session's tasks have cost. An outside worker's task counts as its own, since it makes no call itself. */
export async function readDelegation(sql: Sql, tenant: string, session: Session): Promise<Delegation | undefined> {
  const rows = await sql<{ task: Uint8Array; own: Uint8Array; calls: Uint8Array | null }[]>`
    select t.body as task, own.body as own, calls.body as calls
    from tasks as t
    join sessions as own using (tenant, session_id)
    left join sessions as calls
      on calls.tenant = t.tenant and calls.session_id = t.session_id || ${gatewaySessionOf("")}::text
    where t.tenant = ${tenant} and (t.parent_id = ${session.id} or (t.session_id = ${session.id} and calls.body is not null))
    order by t.sequence`;
  if (rows.length === 0) return undefined;
  const tasks = rows.map(({ task, own, calls }) => {
    const spent = Session.decode(calls ?? own);
    return { task: Task.decode(task), evidenceSessionId: spent.id, spend: spent.spend };
  });
  return { tasks: tasks.slice(-TIMELINE_TASKS), total: sum([session.spend, ...tasks.map(({ spend }) => spend)]) };
}

function sum(spends: readonly (Spend | undefined)[]): Spend {
  const total = Spend.create();
  const counts = ["inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens", "unpricedAttempts"] as const;
  for (const spend of spends) {
    for (const key of counts) total[key] += spend?.[key] ?? 0;
    total.knownCostUsd = Math.round((total.knownCostUsd + (spend?.knownCostUsd ?? 0)) * NANO) / NANO;
  }
  return { ...total, costUsd: total.unpricedAttempts === 0 ? total.knownCostUsd : undefined };
}
