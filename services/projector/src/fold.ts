import { Node } from "@turnpike/contracts/node";
import { Session } from "@turnpike/contracts/session_view";
import { type Address, addressKey, type StoredCommit } from "@turnpike/log";
import { columnText, nodes, type RowOf, type Schema, type Sql, sessions } from "@turnpike/projections/store";
import { type Write, write } from "./write.ts";

export async function fold(sql: Sql, schema: Schema, commits: readonly StoredCommit[]): Promise<Write[]> {
  const addresses: Address[] = commits.map(({ commit }) => commit);
  const stored = await sql<RowOf<typeof sessions>[]>`
    select tenant, session_id, body from ${sql(schema)}.sessions where (tenant, session_id) in (
      select * from unnest(${addresses.map((a) => a.tenant)}::text[], ${addresses.map((a) => a.sessionId)}::text[]))`;
  const known = new Map(stored.map((row) => [`${row.tenant}.${row.session_id}`, Session.decode(row.body)]));
  const touched = new Map<string, { tenant: string; sequence: number; session: Session }>();
  const added: RowOf<typeof nodes>[] = [];
  for (const { sequence, commit } of commits) {
    const { tenant, sessionId, timeMs } = commit;
    const key = addressKey(commit);
    const session = touched.get(key)?.session ?? known.get(key) ?? Session.create({ id: sessionId, createdMs: timeMs });
    touched.set(key, { tenant, sequence, session });
    session.updatedMs = timeMs;
    let position = 0;
    const add = (node: Node) => {
      session.nodes++;
      session.turns = Math.max(session.turns, node.turn);
      const body = Node.encode(node).finish();
      const [id, parent_id] = [columnText(node.id), columnText(node.parentId)];
      added.push({ tenant, session_id: sessionId, sequence, position: position++, id, parent_id, body });
    };
    for (const { kind } of commit.events) {
      if (kind?.$case === "sessionCreated" && !session.conversation) Object.assign(session, kind.value);
      if (kind?.$case === "branchActivated") session.leafId = kind.value.branch?.leafId ?? "";
      if (kind?.$case === "nodeAdded") {
        add(kind.value);
        session.leafId = kind.value.id;
      }
      if (kind?.$case === "sessionImported") {
        kind.value.nodes.forEach(add);
        session.leafId = kind.value.leafId;
      }
    }
  }
  const rows = [...touched.values()].map(({ tenant, sequence, session }) => ({
    ...{ tenant, session_id: session.id, agent: columnText(session.agent), name: columnText(session.name) },
    ...{ sequence, body: Session.encode(session).finish() },
  }));
  return [write(sessions, rows), write(nodes, added)];
}
