import { StageEvidence } from "@turnpike/contracts/evidence";
import { Session } from "@turnpike/contracts/session_view";
import type { StoredCommit } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import type { Schema, Sql } from "@turnpike/projections/store";
import { type Stage, stagesOf } from "./stage.ts";

/** The rows of one session that a batch changes. */
export interface Draft {
  readonly tenant: string;
  readonly sessionId: string;
  session?: Session;
  /** Of the session's newest commit. */
  sequence: number;
  /** Undefined for a stage that the batch is the first to name. */
  readonly stages: Map<number, { stage: Stage; sequence: number } | undefined>;
}

export function draftKey({ tenant, sessionId }: { tenant: string; sessionId: string }): string {
  return `${tenant}.${sessionId}`;
}

/** Reads the sessions and the stages that the commits name, as they were before them. An erased one has none. */
export async function loadDrafts(
  sql: Sql,
  schema: Schema,
  commits: readonly StoredCommit[],
  erased: readonly Address[] = [],
): Promise<Map<string, Draft>> {
  const drafts = new Map<string, Draft>();
  for (const { commit } of commits) {
    const key = draftKey(commit);
    const draft = drafts.get(key) ?? {
      tenant: commit.tenant,
      sessionId: commit.sessionId,
      sequence: 0,
      stages: new Map(),
    };
    drafts.set(key, draft);
    for (const { kind } of commit.events)
      if (kind) for (const stage of stagesOf(kind)) draft.stages.set(stage, undefined);
  }

  // A subquery for each key is an index look-up, whatever the planner believes about a table that is growing fast.
  const erasedKeys = new Set(erased.map(draftKey));
  const all = [...drafts.values()].filter((draft) => erasedKeys.size === 0 || !erasedKeys.has(draftKey(draft)));
  const sessions = await sql<{ rank: number; body: Uint8Array }[]>`
    select rank::int4, body
    from unnest(${all.map(({ tenant }) => tenant)}::text[], ${all.map(({ sessionId }) => sessionId)}::text[])
         with ordinality as wanted (tenant, session_id, rank),
    lateral (select body from ${sql(schema)}.sessions
             where (tenant, session_id) = (wanted.tenant, wanted.session_id) limit 1) as found`;
  const wanted: { draft: Draft; stage: number }[] = [];
  for (const { rank, body } of sessions) {
    const draft = all[rank - 1] as Draft;
    draft.session = Session.decode(body);
    for (const stage of draft.stages.keys()) wanted.push({ draft, stage });
  }
  if (wanted.length === 0) return drafts;

  const stages = await sql<{ rank: number; sequence: number; body: Uint8Array }[]>`
    select rank::int4, sequence::float8, body
    from unnest(${wanted.map(({ draft }) => draft.tenant)}::text[], ${wanted.map(({ draft }) => draft.sessionId)}::text[],
                ${wanted.map(({ stage }) => stage)}::int8[]) with ordinality as wanted (tenant, session_id, stage, rank),
    lateral (select sequence, body from ${sql(schema)}.stages
             where (tenant, session_id, stage) = (wanted.tenant, wanted.session_id, wanted.stage) limit 1) as found`;
  for (const { rank, sequence, body } of stages) {
    const stage = StageEvidence.decode(body) as Stage;
    wanted[rank - 1]?.draft.stages.set(stage.stage, { stage, sequence });
  }
  return drafts;
}
