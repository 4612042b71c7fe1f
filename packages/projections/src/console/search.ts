import type { SearchSessionsRequest, SearchSessionsResponse } from "@turnpike/contracts/console_service";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { Part } from "@turnpike/contracts/message";
import { Node } from "@turnpike/contracts/node";
import { Session } from "@turnpike/contracts/session_view";
import { andOwner, type Reach } from "../owner.ts";
import { pageToken, readPageToken } from "../pages.ts";
import { columnText, type Sql } from "../store/index.ts";

const PAGE = 50;
const MAX_TEXT_LENGTH = 200;
/** Nodes have no index on their text, which every turn would pay for. A page reads those of this many sessions. */
const SCANNED_SESSIONS = 5000;
const SNIPPET = { before: 40, length: 160 };

interface Row {
  readonly sequence: number;
  readonly body: Uint8Array;
  readonly owner: string;
  readonly node: Uint8Array | null;
}

export async function searchSessions(
  sql: Sql,
  reach: Reach,
  request: SearchSessionsRequest,
): Promise<SearchSessionsResponse> {
  const text = request.text.trim();
  if (text.length > MAX_TEXT_LENGTH) {
    throw new TurnpikeError("invalid", "search_too_long", `A search has at most ${MAX_TEXT_LENGTH} characters.`);
  }
  const inNodes = request.inNodes && text !== "";
  const [before = Number.MAX_SAFE_INTEGER] = readPageToken(request.pageToken);
  const candidates = () => sql`
    tenant = ${reach.tenant} and sequence < ${before}::int8 ${andOwner(sql, reach)}
    ${request.agent === undefined ? sql`` : sql`and agent = ${columnText(request.agent)}`}`;
  const [last] = inNodes
    ? await sql<{ sequence: number }[]>`
        select sequence::float8 from sessions as s where ${candidates()}
        order by s.sequence desc offset ${SCANNED_SESSIONS - 1} limit 1`
    : [];

  const isNamed = () =>
    sql`strpos(lower(s.name || ' ' || s.session_id), lower(${text.replaceAll("\0", "\uFFFD")} collate "C")) > 0`;
  const firstNode = (condition = sql``) => sql`
    (select body from nodes as n where n.tenant = s.tenant and n.session_id = s.session_id ${condition}
     order by n.sequence, position limit 1)`;
  const matching = () => (inNodes ? firstNode(sql`and ${holds(sql, text)}`) : sql`null::bytea`);
  const rows = await sql<Row[]>`
    select sequence::float8, body, owner, coalesce(${matching()}, ${firstNode()}) as node
    from (select * from sessions as s
          where ${candidates()} and sequence >= ${last?.sequence ?? 0}::int8
            and (${isNamed()} or ${matching()} is not null)
          order by s.sequence desc limit ${PAGE + 1}) as s
    order by s.sequence desc`;

  const next = rows.length > PAGE ? rows[PAGE - 1] : last;
  return {
    found: rows.slice(0, PAGE).map(({ body, node, owner }) => ({
      session: Session.decode(body),
      begunBy: owner,
      snippet: node ? snippetOf(wordsOf(Node.decode(node).message?.parts), inNodes ? text : "") : "",
    })),
    nextPageToken: next ? pageToken(next.sequence) : "",
  };
}

/** A node's body holds its text as UTF-8. Only ASCII letters need the slower comparison, which ignores their case. */
function holds(sql: Sql, text: string) {
  const bytes = sql`${Buffer.from(text)}::bytea`;
  if (!/[a-z]/i.test(text)) return sql`position(${bytes} in body) > 0`;
  return sql`strpos(lower(encode(body, 'escape') collate "C"), lower(encode(${bytes}, 'escape') collate "C")) > 0`;
}

function wordsOf(parts: readonly Part[] = []): string {
  const words = parts.map(({ kind }) => {
    if (kind?.$case === "toolCall") return `${kind.value.name} ${kind.value.arguments}`;
    if (kind?.$case === "toolResult") return wordsOf(kind.value.parts);
    if (kind?.$case === "media") return kind.value.fileName;
    return kind?.$case === "reasoning" ? kind.value.text : kind?.value;
  });
  return words.join(" ");
}

function snippetOf(words: string, wanted: string): string {
  const start = Math.max(0, words.toLowerCase().indexOf(wanted.toLowerCase()) - SNIPPET.before);
  return (start > 0 ? "…" : "") + words.slice(start, start + SNIPPET.length).toWellFormed();
}
