import type { ListRepliesRequest, ListRepliesResponse, ReplyStatus } from "@turnpike/contracts/channel_service";
import { Reply, ReplyEnded } from "@turnpike/contracts/reply";
import { isInReach, type Reach } from "./owner.ts";
import { columnText, type Sql } from "./store/index.ts";

const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 1000;

interface Row {
  session_id: string;
  body: Uint8Array;
  outcome: Uint8Array | null;
  resent: number | null;
}

export async function listReplies(sql: Sql, reach: Reach, request: ListRepliesRequest): Promise<ListRepliesResponse> {
  const { sessionId, failed, limit } = request;
  const rows = await sql<Row[]>`
    select queued.session_id, queued.body, ended.body as outcome, again.resent
    from replies as queued
    left join reply_outcomes as ended using (tenant, session_id, number)
    left join lateral (select 1 as resent from replies
                       where tenant = queued.tenant and session_id = queued.session_id
                         and resends = queued.number and resends > 0 limit 1) as again on ended.failed = 1
    where queued.tenant = ${reach.tenant} and ${isInReach(sql, reach, "queued.session_id")}
      ${sessionId ? sql`and queued.session_id = ${columnText(sessionId)}` : sql``}
      ${failed ? sql`and ended.failed = 1 and again.resent is null` : sql``}
    order by queued.sequence desc, queued.number desc limit ${Math.min(limit || DEFAULT_LIMIT, MAX_LIMIT)}`;
  return { replies: rows.map(statusOf) };
}

function statusOf({ session_id, body, outcome, resent }: Row): ReplyStatus {
  const { number, place, timeMs } = Reply.decode(body);
  const { failure, messageIds, maybeRepeated } = ReplyEnded.decode(outcome ?? new Uint8Array());
  const state = !outcome ? "pending" : !failure ? "delivered" : resent ? "resent" : "failed";
  const id = `${session_id}.${number}`;
  return { id, state, conversation: place?.conversation, timeMs, failure, messageIds, maybeRepeated };
}
