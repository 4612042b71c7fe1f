import { ApprovalRequested } from "@turnpike/contracts/approval";
import { encode } from "@turnpike/contracts/codec";
import { Task } from "@turnpike/contracts/task";
import type { StoredCommit } from "@turnpike/event-store";
import { approvals, columnText, type RowOf, tasks } from "@turnpike/projections/store";
import { type Write, write } from "../statements.ts";
import { sessionKey } from "./load.ts";

const ENDED = new Uint8Array();

/** The rows of approvals and tasks. Each event says all that its row holds, so the last one of a batch stands. */
export function foldWaits(commits: readonly StoredCommit[]): Write[] {
  const approvalRows = new Map<string, RowOf<typeof approvals>>();
  const taskRows = new Map<string, RowOf<typeof tasks>>();
  for (const { sequence, commit } of commits) {
    const { tenant, sessionId: session_id } = commit;
    for (const { kind } of commit.events) {
      if (kind?.$case === "approvalRequested" || kind?.$case === "approvalEnded") {
        const { number } = kind.value;
        const body = kind.$case === "approvalRequested" ? encode(ApprovalRequested, kind.value) : ENDED;
        approvalRows.set(`${sessionKey(commit)}.${number}`, { tenant, session_id, number, sequence, body });
      } else if (kind?.$case === "taskStarted" || kind?.$case === "taskEnded") {
        const [worker, parent_id] = [columnText(kind.value.worker), columnText(kind.value.parentId)];
        const body = encode(Task, { ...kind.value, result: "" });
        taskRows.set(sessionKey(commit), { tenant, session_id, worker, parent_id, sequence, body });
      }
    }
  }
  return [write(approvals, [...approvalRows.values()]), write(tasks, [...taskRows.values()])];
}
