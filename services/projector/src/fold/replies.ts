import { encode } from "@turnpike/contracts/codec";
import { Reply, ReplyEnded } from "@turnpike/contracts/reply";
import type { StoredCommit } from "@turnpike/event-store";
import { type RowOf, replies, replyOutcomes } from "@turnpike/projections/store";
import { deletion, type Write, write } from "../statements.ts";
import type { Erasure } from "./erasures.ts";

/** A reply and its outcome are each written once, so neither needs the rows of an earlier batch. */
export function replyWrites(commits: readonly StoredCommit[], erasures: readonly Erasure[]): Write[] {
  const queued: RowOf<typeof replies>[] = [];
  const ended: RowOf<typeof replyOutcomes>[] = [];
  for (const { sequence, commit } of commits) {
    const { tenant, sessionId: session_id } = commit;
    for (const { kind } of commit.events) {
      if (kind?.$case === "replyQueued") {
        const { number, resends } = kind.value;
        const body = encode(Reply, { ...kind.value, text: "", file: undefined });
        queued.push({ tenant, session_id, number, sequence, resends, body });
      } else if (kind?.$case === "replyEnded") {
        const { number, failure } = kind.value;
        ended.push({ tenant, session_id, number, failed: failure ? 1 : 0, body: encode(ReplyEnded, kind.value) });
      }
    }
  }
  const deletions = [replies, replyOutcomes].map((table) => deletion(table, erasures));
  return [...deletions, write(replies, queued), write(replyOutcomes, ended)];
}
