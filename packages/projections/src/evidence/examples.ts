import { StageEvidence } from "@turnpike/contracts/evidence";
import type { Example, ListExamplesRequest, ListExamplesResponse } from "@turnpike/contracts/evidence_service";
import { textOf } from "@turnpike/contracts/parts";
import { type NodePlace, readNodesAt } from "../nodes.ts";
import { isInReach, type Reach } from "../owner.ts";
import { fitPage, pageToken, readPageToken } from "../pages.ts";
import { columnText, type Sql } from "../store/index.ts";
import { listJudgedSteps } from "./judged-steps.ts";
import { categoryAt, type PlanFacts, type PlanPosition } from "./plan-facts.ts";

const PAGE_STAGES = 1000;
const MAX_PROMPT_CHARS = 100_000;

interface Row extends PlanPosition {
  readonly session_id: string;
  readonly stage: number;
  readonly sequence: number;
  readonly scored_group: string;
  readonly body: Uint8Array;
}

export async function listExamples(
  sql: Sql,
  reach: Reach,
  request: ListExamplesRequest,
  facts: PlanFacts,
): Promise<ListExamplesResponse> {
  if (request.judged) return listJudgedSteps(sql, reach, request);
  const { tenant } = reach;
  const [version = 0, sequence = 0, stage = 0] = readPageToken(request.pageToken);
  const rows = await sql<Row[]>`
    select session_id, stage::float8, sequence::float8, version::float8, category, scored_group, body
    from stages as s
    where tenant = ${tenant} and plan = ${columnText(request.plan)} and score_source <> '' and scored_group <> ''
      and ${isInReach(sql, reach, "s.session_id")}
      and (version, sequence, stage) >= (${version}::int8, ${sequence}::int8, ${stage}::int8)
    order by s.version, s.sequence, s.stage limit ${PAGE_STAGES + 1}`;
  const stages = rows.slice(0, PAGE_STAGES).map((row) => ({ ...row, evidence: StageEvidence.decode(row.body) }));
  const sessionIds = stages.map(({ session_id }) => session_id);

  // The node comes shortly before its stage, so the search runs backwards from there.
  const places = await sql<NodePlace[]>`
    select wanted.session_id, node.sequence::float8, position, coalesce(bytes, 0) as bytes
    from unnest(${sessionIds}::text[], ${stages.map(({ sequence }) => sequence)}::int8[],
                ${stages.map(({ evidence }) => columnText(evidence.userNodeId))}::text[])
         with ordinality as wanted (session_id, sequence, id, rank)
    left join lateral (
      select sequence, position, octet_length(body) as bytes from nodes
      where wanted.id <> '' and tenant = ${tenant} and session_id = wanted.session_id
        and sequence <= wanted.sequence and id = wanted.id
      order by sequence desc, position desc limit 1) as node on true
    order by rank`;
  const page = fitPage(places, ({ bytes }) => bytes + 200);
  const nodes = await readNodesAt(sql, tenant, page);

  const examples = stages.slice(0, page.length).flatMap(({ evidence, ...row }, index): Example[] => {
    const prompt = textOf(nodes[index]?.message?.parts).slice(0, MAX_PROMPT_CHARS).toWellFormed();
    const { score, source = "" } = evidence.assessment ?? {};
    const floor = categoryAt(facts, row)?.floor;
    if (!prompt || score === undefined || floor === undefined) return [];
    const labels = { sessionId: row.session_id, stage: row.stage, version: row.version, category: row.category };
    const rating = { score, source, fromFeedback: source === "person", ok: score >= floor };
    return [{ ...labels, prompt, group: row.scored_group, ...rating }];
  });
  const next = rows[page.length];
  return { examples, judgedSteps: [], nextPageToken: next ? pageToken(next.version, next.sequence, next.stage) : "" };
}
