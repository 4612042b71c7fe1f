import type { Event } from "@turnpike/contracts/event";
import { StageEvidence } from "@turnpike/contracts/evidence";
import { isTombstone, type StoredCommit } from "@turnpike/event-store";
import type { Schema, Sql } from "@turnpike/projections/store";
import type { ErasedSession } from "../statements.ts";
import { sessionKey } from "./load.ts";
import type { Stage } from "./stage.ts";

/** A session whose rows go before the batch's are written. */
export interface Erasure extends ErasedSession {
  /** They leave the tallies too, since a rebuild would never see them. */
  readonly stages: readonly Stage[];
}

/** The sessions that the commits erase, and the commits that outlast that. */
export async function loadErasures(
  sql: Sql,
  schema: Schema,
  commits: readonly StoredCommit[],
): Promise<{ erasures: Erasure[]; kept: readonly StoredCommit[] }> {
  const tombstones = new Map(
    commits.filter(({ commit }) => isTombstone(commit)).map((one) => [sessionKey(one.commit), one]),
  );
  if (tombstones.size === 0) return { erasures: [], kept: commits };
  const erasures = tombstones.values().map(async ({ commit: { tenant, sessionId, events } }) => {
    const rows = await sql<{ body: Uint8Array }[]>`
      select body from ${sql(schema)}.stages where tenant = ${tenant} and session_id = ${sessionId}`;
    const stages = rows.map(({ body }) => StageEvidence.decode(body) as Stage);
    return { tenant, sessionId, stages, shredded: events.some(isShredding) };
  });
  const kept = commits.filter(({ sequence, commit }) => sequence > (tombstones.get(sessionKey(commit))?.sequence ?? 0));
  return { erasures: await Promise.all(erasures), kept };
}

function isShredding({ kind }: Event): boolean {
  return kind?.$case === "sessionErased" && kind.value.shredded;
}
