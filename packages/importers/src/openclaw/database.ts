import { DatabaseSync } from "node:sqlite";
import { isDeepStrictEqual } from "node:util";
import { zstdDecompressSync } from "node:zlib";
import type { Node } from "@turnpike/contracts/node";
import { z } from "zod";
import type { ParsedSession } from "../import/parsed-session.ts";
import { at, type JsonRow, NotASession, toRow } from "../import/rows.ts";
import { idMaker, type Tree } from "../tree/nodes.ts";
import { readIndexEntry, readTranscript } from "./transcript.ts";

/** The limit on a decompressed event: four times what OpenClaw's schema allows in a compressed one. */
const MAX_EVENT_BYTES = 16 * 2 ** 20;

const windowSchema = z.object({ id: z.string(), key: z.string(), entry: z.string().nullable() });
const eventSchema = z.object({
  seq: z.number(),
  event_json: z.string().nullable(),
  event_zstd: z.instanceof(Uint8Array).nullish(),
});

/** Reads an `openclaw-agent.sqlite`, and returns one session for each session key. */
export function readDatabase(file: string, warnings: string[]): ParsedSession[] {
  using database = new DatabaseSync(file, { readOnly: true });
  // Read in one transaction, to get a consistent snapshot even if OpenClaw is still running.
  database.exec("BEGIN");
  if (!database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'").get()) throw new NotASession();

  const events = database.prepare("SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq");
  const windows = database
    .prepare(
      `SELECT w.session_id AS id, session_key AS key, n.entry_json AS entry
       FROM session_windows w LEFT JOIN session_nodes n USING (session_key)
       ORDER BY session_key, w.session_id IS n.current_session_id, w.created_at`,
    )
    .all()
    .map((window) => windowSchema.parse(window));

  function readWindow(id: string): Tree {
    const [header, ...rows] = events.all(id).map((event) => eventRow(`${file}, session ${id}`, event));
    return header ? readTranscript(header, rows, warnings) : { nodes: [], leafId: "" };
  }

  return [...Map.groupBy(windows, ({ key }) => key)].map(([name, own]) => ({
    name,
    chosenModel: readIndexEntry(JSON.parse(own[0]?.entry ?? "{}")).chosenModel,
    ...merge(own.map(({ id }) => readWindow(id))),
  }));
}

function eventRow(session: string, event: unknown): JsonRow {
  const { seq, event_json: json, event_zstd: packed } = eventSchema.parse(event);
  const place = `${session}, row ${seq}`;
  const bytes = at(place, () =>
    packed ? zstdDecompressSync(packed, { maxOutputLength: MAX_EVENT_BYTES }) : Buffer.from(json ?? ""),
  );
  return toRow({ place, bytes });
}

/**
 * Merges the transcripts of one session key, given with the current one last. After a rewind, a transcript starts with
 * a copy of the previous one, and those entries are kept only once. After a timed reset, a transcript shares no
 * entries, and so becomes another root.
 */
function merge(windows: readonly Tree[]): Tree {
  const merged = new Map<string, Node>();
  const newId = idMaker(windows.flatMap(({ nodes }) => nodes.map((node) => node.id)));
  let leafId = "";
  for (const window of windows) {
    const renamed = new Map<string, string>();
    const follow = (id: string) => renamed.get(id) ?? id;
    for (const written of window.nodes) {
      const node = { ...written, parentId: follow(written.parentId), firstKeptId: follow(written.firstKeptId) };
      const earlier = merged.get(node.id);
      if (earlier && !isDeepStrictEqual(earlier, node)) {
        node.id = newId(written.id);
        renamed.set(written.id, node.id);
      }
      merged.set(node.id, node);
    }
    leafId = follow(window.leafId);
  }
  return { nodes: [...merged.values()], leafId };
}
