import { StageEvidence } from "@turnpike/contracts/evidence";
import { Session } from "@turnpike/contracts/session_view";
import type { StoredCommit } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import type { Schema, Sql } from "@turnpike/projections/store";
import { type Stage, stagesOf } from "./stage.ts";

/** The rows of one session that a batch changes. */
export interface ChangedRows {
  readonly tenant: string;
  readonly sessionId: string;
  session?: Session;
  /** Of the session's newest commit. */
  sequence: number;
  /** Undefined for a stage that the batch is the first to name. */
  readonly stages: Map<number, { stage: Stage; sequence: number } | undefined>;
}

export function sessionKey({ tenant, sessionId }: { tenant: string; sessionId: string }): string {
  return `${tenant}.${sessionId}`;
}

/** Reads the sessions and the stages that the commits name, as they were before them. An erased one has none. */
export async function loadChangedRows(
  sql: Sql,
  schema: Schema,
  commits: readonly StoredCommit[],
  erased: readonly Address[] = [],
): Promise<Map<string, ChangedRows>> {
  const rowsBySession = new Map<string, ChangedRows>();
  for (const { commit } of commits) {
    const key = sessionKey(commit);
    const changedRows = rowsBySession.get(key) ?? {
      tenant: commit.tenant,
      sessionId: commit.sessionId,
      sequence: 0,
      stages: new Map(),
    };
    rowsBySession.set(key, changedRows);
    for (const { kind } of commit.events)
      if (kind) for (const stage of stagesOf(kind)) changedRows.stages.set(stage, undefined);
  }

  // A subquery for each key is an index look-up, whatever the planner believes about a table that is growing fast.
  const erasedKeys = new Set(erased.map(sessionKey));
  const all = [...rowsBySession.values()].filter(
    (changedRows) => erasedKeys.size === 0 || !erasedKeys.has(sessionKey(changedRows)),
  );
  const sessions = await sql<{ rank: number; body: Uint8Array }[]>`
    select rank::int4, body
    from unnest(${all.map(({ tenant }) => tenant)}::text[], ${all.map(({ sessionId }) => sessionId)}::text[])
         with ordinality as wanted (tenant, session_id, rank),
    lateral (select body from ${sql(schema)}.sessions
             where (tenant, session_id) = (wanted.tenant, wanted.session_id) limit 1) as found`;
  const wanted: { changedRows: ChangedRows; stage: number }[] = [];
  for (const { rank, body } of sessions) {
    const changedRows = all[rank - 1] as ChangedRows;
    changedRows.session = Session.decode(body);
    for (const stage of changedRows.stages.keys()) wanted.push({ changedRows, stage });
  }
  if (wanted.length === 0) return rowsBySession;

  const stages = await sql<{ rank: number; sequence: number; body: Uint8Array }[]>`
    select rank::int4, sequence::float8, body
    from unnest(${wanted.map(({ changedRows }) => changedRows.tenant)}::text[], ${wanted.map(({ changedRows }) => changedRows.sessionId)}::text[],
                ${wanted.map(({ stage }) => stage)}::int8[]) with ordinality as wanted (tenant, session_id, stage, rank),
    lateral (select sequence, body from ${sql(schema)}.stages
             where (tenant, session_id, stage) = (wanted.tenant, wanted.session_id, wanted.stage) limit 1) as found`;
  for (const { rank, sequence, body } of stages) {
    const stage = StageEvidence.decode(body) as Stage;
    wanted[rank - 1]?.changedRows.stages.set(stage.stage, { stage, sequence });
  }
  return rowsBySession;
}
