import { Pacer } from "@turnpike/concurrency";
import { encode } from "@turnpike/contracts/codec";
import { ModelCall, StageEvidence } from "@turnpike/contracts/evidence";
import { Node } from "@turnpike/contracts/node";
import { Session } from "@turnpike/contracts/session_view";
import type { StoredCommit } from "@turnpike/event-store";
import {
  approvals,
  calls,
  columnText,
  nodes,
  type RowOf,
  sessionLabels,
  sessions,
  stages,
  tasks,
} from "@turnpike/projections/store";
import { deletion, type Write, write } from "../statements.ts";
import type { Erasure } from "./erasures.ts";
import { labelWrite } from "./labels.ts";
import { type ChangedRows, sessionKey } from "./load.ts";
import { replyWrites } from "./replies.ts";
import { evolveSession, nodesOf } from "./session.ts";
import { evolveStage, newStage, stagesOf } from "./stage.ts";
import { periodOf, scoreColumnsOf, Tallies } from "./tallies.ts";
import { foldWaits } from "./waits.ts";

/** The rows that the commits add or change. Wherever the log is cut into batches, the tables end up the same. */
export async function fold(
  rowsBySession: ReadonlyMap<string, ChangedRows>,
  commits: readonly StoredCommit[],
  erasures: readonly Erasure[] = [],
): Promise<Write[]> {
  const tallies = new Tallies();
  for (const { tenant, stages } of erasures) for (const stage of stages) tallies.count(-1, tenant, stage);
  for (const changedRows of rowsBySession.values()) {
    for (const stored of changedRows.stages.values()) if (stored) tallies.count(-1, changedRows.tenant, stored.stage);
  }

  const added: Added = { nodes: [], calls: [] };
  for (const stored of commits) apply(rowsBySession.get(sessionKey(stored.commit)) as ChangedRows, stored, added);

  // An import adds a whole history at once, so the nodes are encoded in slices.
  const pacer = new Pacer();
  const nodeRows: RowOf<typeof nodes>[] = [];
  for (const { tenant, session_id, sequence, position, node } of added.nodes) {
    const [id, parent_id, body] = [columnText(node.id), columnText(node.parentId), encode(Node, node)];
    nodeRows.push({ tenant, session_id, sequence, position, id, parent_id, body });
    if (pacer.isDue) await pacer.pause();
  }

  const sessionRows: RowOf<typeof sessions>[] = [];
  const stageRows: RowOf<typeof stages>[] = [];
  for (const { tenant, sessionId: session_id, session, sequence, stages } of rowsBySession.values()) {
    // No commit of the batch has changed it.
    if (!session || sequence === 0) continue;
    const [agent, name] = [columnText(session.agent), columnText(session.name)];
    const owner = columnText(session.owner ?? "");
    sessionRows.push({ tenant, session_id, agent, name, owner, sequence, body: encode(Session, session) });
    for (const changed of stages.values()) {
      if (!changed) continue;
      const { stage, sequence } = changed;
      tallies.count(1, tenant, stage);
      const body = encode(StageEvidence, stage);
      const columns = { ...scoreColumnsOf(stage), ...periodOf(tenant, stage) };
      stageRows.push({ session_id, stage: stage.stage, sequence, body, ...columns });
    }
  }
  return [
    ...[sessions, sessionLabels, nodes, stages, calls, approvals, tasks].map((table) => deletion(table, erasures)),
    write(sessions, sessionRows),
    labelWrite(rowsBySession, commits),
    write(nodes, nodeRows),
    write(stages, stageRows),
    write(calls, added.calls),
    ...replyWrites(commits, erasures),
    ...foldWaits(commits),
    ...tallies.toWrites(),
  ];
}

interface Added {
  readonly nodes: (Omit<RowOf<typeof nodes>, "id" | "parent_id" | "body"> & { node: Node })[];
  readonly calls: RowOf<typeof calls>[];
}

function apply(changedRows: ChangedRows, { sequence, commit }: StoredCommit, added: Added): void {
  const { tenant, sessionId: session_id, timeMs } = commit;
  // A spent timer or a late result is admitted in a commit without events. It neither revives a session nor updates it.
  if (commit.events.length === 0) return;
  changedRows.sequence = sequence;
  changedRows.session ??= Session.create({ id: session_id, createdMs: timeMs });
  const { session } = changedRows;
  session.updatedMs = timeMs;
  let position = 0;
  for (const { kind } of commit.events) {
    if (!kind) continue;
    for (const number of stagesOf(kind)) {
      const changed = changedRows.stages.get(number) ?? { stage: newStage(number), sequence };
      changedRows.stages.set(number, changed);
      evolveStage(changed.stage, kind, { timeMs, userNodeId: session.userNodeId });
    }
    evolveSession(session, kind);
    for (const node of nodesOf(kind)) added.nodes.push({ tenant, session_id, sequence, position: position++, node });
    if (kind.$case === "modelCalled") {
      const { stage, purpose, attempts, epoch } = kind.value;
      const body = encode(ModelCall, { timeMs, purpose, attempts, epoch });
      added.calls.push({ tenant, session_id, sequence, position: position++, stage, body });
    }
  }
}
