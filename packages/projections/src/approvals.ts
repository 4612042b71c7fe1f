import { ApprovalRequested } from "@turnpike/contracts/approval";
import type { ListApprovalsRequest, ListApprovalsResponse } from "@turnpike/contracts/approval_service";
import { Session } from "@turnpike/contracts/session_view";
import type { Reach } from "./owner.ts";
import { fitPage, pageLimit, pageToken, readPageToken } from "./pages.ts";
import { columnText, type Sql } from "./store/index.ts";

interface Row {
  readonly session_id: string;
  readonly agent: string;
  readonly number: number;
  readonly sequence: number;
  readonly body: Uint8Array;
  readonly session: Uint8Array;
}

/** A caller also reaches the approvals of the agents that name it as an approver. */
export type ApprovalReach = Reach & { readonly approverOf?: readonly string[] };

export async function listApprovals(
  sql: Sql,
  { tenant, owner, approverOf = [] }: ApprovalReach,
  request: ListApprovalsRequest,
): Promise<ListApprovalsResponse> {
  const { agent, sessionId } = request;
  const limit = pageLimit(request.limit);
  const [afterSequence = 0, afterNumber = 0] = readPageToken(request.pageToken);
  const rows = await sql<Row[]>`
    select session_id, s.agent, a.number::float8, a.sequence::float8, a.body, s.body as session
    from approvals as a join sessions as s using (tenant, session_id)
    where tenant = ${tenant} and length(a.body) > 0
      and (a.sequence, a.number) > (${afterSequence}::int8, ${afterNumber}::int8)
      ${owner === undefined ? sql`` : sql`and (s.owner = ${columnText(owner)} or s.agent = any(${[...approverOf]}::text[]))`}
      ${agent ? sql`and s.agent = ${columnText(agent)}` : sql``}
      ${sessionId ? sql`and session_id = ${columnText(sessionId)}` : sql``}
    order by a.sequence, a.number limit ${limit + 1}`;
  const page = fitPage(rows.slice(0, limit), ({ body, session }) => body.length + session.length + 256);
  const last = page.at(-1);
  return {
    approvals: page.map(({ session_id: sessionId, agent, number, body, session }) => {
      const { call, requester, deadlineMs } = ApprovalRequested.decode(body);
      const { user } = Session.decode(session);
      return { id: `${sessionId}.${number}`, sessionId, agent, call, requester, deadlineMs, user };
    }),
    nextPageToken: last && page.length < rows.length ? pageToken(last.sequence, last.number) : "",
  };
}
