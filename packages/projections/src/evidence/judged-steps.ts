import type { JudgedStep, ListExamplesRequest, ListExamplesResponse } from "@turnpike/contracts/evidence_service";
import { isInReach, type Reach } from "../owner.ts";
import { fitPage, pageToken, readPageToken } from "../pages.ts";
import { readPrompts } from "../shadows/samples.ts";
import { columnText, type Sql } from "../store/index.ts";

const PAGE_STEPS = 1000;

type Row = Omit<JudgedStep, "prompt"> & { readonly id: string; readonly sequence: number; readonly bytes: number };

/** A plan's steps that have a verdict and whose text is stored, in the log's order. */
export async function listJudgedSteps(
  sql: Sql,
  reach: Reach,
  request: ListExamplesRequest,
): Promise<ListExamplesResponse> {
  const { tenant } = reach;
  const [from = 0] = readPageToken(request.pageToken);
  const rows = await sql<Row[]>`
    select id, sequence::float8, session_id as "sessionId", stage::float8, version::float8, category, winner,
           coalesce((select octet_length(prompt) from pairs
                     where (tenant, session_id, sample_id) = (s.tenant, s.session_id, s.id)), 0) as bytes
    from samples as s
    where tenant = ${tenant} and plan = ${columnText(request.plan)} and sequence >= ${from}::int8 and winner <> ''
      and ${isInReach(sql, reach, "s.session_id")}
    order by s.sequence limit ${PAGE_STEPS + 1}`;
  const page = fitPage(rows.slice(0, PAGE_STEPS), ({ bytes }) => bytes + 200);
  const prompts = await readPrompts(
    sql,
    page.map((row) => ({ ...row, tenant })),
  );
  const judgedSteps = page.flatMap(({ sessionId, stage, version, category, winner }, index) => {
    const prompt = prompts[index];
    return prompt ? [{ sessionId, stage, version, category, prompt, winner }] : [];
  });
  const next = rows[page.length];
  return { examples: [], judgedSteps, nextPageToken: next ? pageToken(next.sequence) : "" };
}
