import { existsSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { basename, dirname, extname, join } from "node:path";
import { describeError } from "@turnpike/contracts/error";
import { readIndexEntry, readTranscript } from "../openclaw/transcript.ts";
import type { ParsedSession } from "./parsed-session.ts";
import { readOlderPicoClaw, readPicoClaw } from "./picoclaw.ts";
import { damage, has, type JsonRow, NotASession, splitLines, toRow, toRows, tryRow } from "./rows.ts";
import { readTurnpike } from "./turnpike.ts";

const MAX_FILE_MB = 500;
const SQLITE_MAGIC = "SQLite format 3\0";

type IndexEntry = Pick<ParsedSession, "name" | "chosenModel">;

/** A cache of each folder's `sessions.json`, by folder and then by session id, so that the file is read only once. */
export type Indexes = Map<string, ReadonlyMap<string | undefined, IndexEntry>>;

/** Reads the sessions in a file. The format is detected from the content, since a file may have any name. */
export async function readAnyFormat(file: string, indexes: Indexes, warnings: string[]): Promise<ParsedSession[]> {
  const content = await readUnlessDatabase(file);
  if (!content) {
    const { readDatabase } = await import("../openclaw/database.ts");
    return readDatabase(file, warnings);
  }

  const whole = { place: file, bytes: content };
  const lines = splitLines(file, content);
  const document = tryRow(whole);
  if (document && has(document.value, "messages") && has(document.value, "key")) {
    return [readOlderPicoClaw(document, warnings)];
  }
  if (!lines[0] || (document && lines.length > 1)) throw new NotASession();
  // In a broken multi-line JSON document, the error is after line 1. Parse the whole file to report where it is.
  const first = extname(file) === ".json" ? (tryRow(lines[0]) ?? toRow(whole)) : tryRow(lines[0]);

  const meta = await readBeside(file, `${basename(file, extname(file))}.meta.json`);
  if (meta) return [readPicoClaw(lines, meta, warnings)];

  // Check two lines, so that a field missing from the first is reported as an error, not taken for another format.
  const sample = [first, lines[1] && tryRow(lines[1])];
  const shows = (key: string) => sample.some((row) => has(row?.value, key));
  if (shows("role") && (shows("id") || shows("parentId"))) return [readTurnpike(toRows(lines, warnings), warnings)];
  if (shows("role")) {
    warnings.push(`${file}: it was read as PicoClaw's, but has no .meta.json beside it to give its key and summary.`);
    return [readPicoClaw(lines, undefined, warnings)];
  }
  const [header, ...rows] = toRows(lines, warnings);
  if (!header || !shows("type") || !shows("id")) throw new NotASession();
  const { id, ...tree } = readTranscript(header, rows, warnings);
  const index = indexes.get(dirname(file)) ?? (await readIndex(file, warnings));
  indexes.set(dirname(file), index);
  return [{ name: id, ...index.get(id), ...tree }];
}

export async function readUnlessDatabase(file: string): Promise<Buffer | undefined> {
  await using handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(SQLITE_MAGIC.length), { position: 0 });
  if (buffer.toString("latin1") === SQLITE_MAGIC) return undefined;
  const { size } = await handle.stat();
  if (size > MAX_FILE_MB * 1e6) throw damage(file, `it is larger than the limit of ${MAX_FILE_MB} MB`);
  return await handle.readFile();
}

async function readBeside(file: string, name: string): Promise<JsonRow | undefined> {
  const place = join(dirname(file), name);
  return existsSync(place) ? toRow({ place, bytes: await readFile(place) }) : undefined;
}

async function readIndex(file: string, warnings: string[]): Promise<Map<string | undefined, IndexEntry>> {
  const index = await readBeside(file, "sessions.json").catch((error) => {
    warnings.push(`${describeError(error)} The sessions beside it are named by their ids.`);
  });
  return new Map(
    Object.entries(index?.value ?? {}).map(([name, value]) => {
      const { sessionId, chosenModel } = readIndexEntry(value);
      return [sessionId, { name, chosenModel }];
    }),
  );
}
