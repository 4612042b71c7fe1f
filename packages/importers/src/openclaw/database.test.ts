import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { zstdCompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { contextOf, folderOf, read, samples, sampleTest } from "../../test/files.ts";

/** One key with two transcripts, whose only entries have the same id. */
async function databaseWith(pack) {
  const file = join(await folderOf({}), "agent.sqlite");
  const database = new DatabaseSync(file);
  database.exec(`
    CREATE TABLE session_nodes (session_key, current_session_id, entry_json);
    CREATE TABLE session_windows (session_id, session_key, created_at);
    CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd);
    INSERT INTO session_nodes VALUES ('key', 'current', '{}');
    INSERT INTO session_windows VALUES ('current', 'key', 1), ('other', 'key', 2);`);
  const insert = database.prepare("INSERT INTO transcript_events VALUES (?, ?, ?, ?)");
  for (const id of ["current", "other"]) {
    const entry = { type: "message", id: "e1", parentId: null, message: { role: "user", content: id } };
    insert.run(id, 0, JSON.stringify({ type: "session", version: 4, id }), null);
    insert.run(id, 1, null, pack(Buffer.from(JSON.stringify(entry))));
  }
  database.close();
  return file;
}

sampleTest("the database gives one session a key, equal to the dump of its current transcript", async () => {
  const { sessions } = await read(join(samples, "openclaw/v2026.9.6/openclaw-agent.sqlite"));
  const [dump] = (await read(join(samples, "openclaw/v2026.9.6/transcripts/dm-alice-2-after-rewind.jsonl"))).sessions;
  expect(sessions.map(({ name }) => name)).toEqual([
    "agent:main:telegram:direct:alice",
    "agent:support:telegram:group:-100500:topic:7",
  ]);
  expect([sessions[0].nodes, sessions[0].leafId]).toEqual([dump.nodes, dump.leafId]);
});

test("other transcripts of a key stay as roots, even where their ids collide", async () => {
  const [session] = (await read(await databaseWith(zstdCompressSync))).sessions;
  expect(session.nodes.map(({ id, parentId }) => [id, parentId])).toEqual([
    ["e1", ""],
    ["e1_2", ""],
  ]);
  expect(contextOf(session)).toEqual(["user: current"]);
});

test("a row that does not unpack is named", async () => {
  const { sessions, errors } = await read(await databaseWith((bytes) => bytes));
  expect([sessions, errors]).toEqual([[], [expect.stringContaining("agent.sqlite, session other, row 1:")]]);
});
