import { readdir, stat } from "node:fs/promises";
import { basename, extname, join } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import type { Node } from "@turnpike/contracts/node";
import { idMaker } from "../tree/nodes.ts";
import { type Indexes, readAnyFormat } from "./formats.ts";
import type { ParsedSession } from "./parsed-session.ts";
import { repair } from "./repair.ts";
import { NotASession } from "./rows.ts";
import { numberTurns } from "./turns.ts";

interface ImportedSession {
  /** The file that the session came from. */
  source: string;
  /** The session's key or id, or else the name of its file. Names are unique within one call of `readSessions`. */
  name: string;
  /** True if the name is only the file's name. An existing session of that name may then be a different session. */
  isNamedAfterFile: boolean;
  /** The session's nodes, which pass `checkTree`. */
  nodes: Node[];
  leafId: string;
}

export interface Imported {
  sessions: ImportedSession[];
  /** What was skipped or repaired. */
  warnings: string[];
  /** One error for each file from which nothing was imported. */
  errors: string[];
}

const SESSION_FILE = /\.(jsonl?|sqlite)$/i;
/** Files that describe or repeat a session that another file holds. */
const COMPANION = /^sessions\.json$|\.meta\.json$|\.checkpoint\..*\.jsonl$|\.trajectory(\.jsonl|-path\.json)$/i;
/** OpenClaw renames a transcript when its session is reset or deleted. */
const ARCHIVE = /\.jsonl\.(reset|deleted)\./i;

/** Reads one session file, or all those under a folder, in any known format. Bad input is reported, never thrown. */
export async function readSessions(path: string): Promise<Imported> {
  const imported: Imported = { sessions: [], warnings: [], errors: [] };
  const indexes: Indexes = new Map();
  const newName = idMaker([]);

  const files = await listFiles(path, imported.warnings).catch((error) => {
    imported.errors.push(`Cannot read ${path}: ${describeError(error)}.`);
    return [];
  });
  for (const file of files) {
    const warnings: string[] = [];
    try {
      const found = await readAnyFormat(file, indexes, warnings);
      for (const session of found.map((each) => finish(file, each, warnings))) {
        if (session.nodes.length === 0) {
          warnings.push(`${file}: the session "${session.name}" has no messages, and was skipped.`);
          continue;
        }
        const name = newName(session.name);
        if (name !== session.name) warnings.push(`${file}: "${session.name}" is taken, so it is named "${name}".`);
        imported.sessions.push({ ...session, name });
      }
      for (const warning of warnings) imported.warnings.push(warning);
    } catch (error) {
      if (error instanceof NotASession) {
        const list = file === path ? imported.errors : imported.warnings;
        list.push(`${file}: it holds no session of Turnpike, OpenClaw or PicoClaw.`);
      } else {
        const fault = error instanceof TurnpikeError ? error.message : `${file}: ${describeError(error)}.`;
        imported.errors.push(`${fault} Nothing was imported from this file.`);
      }
    }
  }
  if (imported.sessions.length + imported.errors.length === 0) imported.errors.push(`${path} holds no sessions.`);
  return imported;
}

export async function listFiles(path: string, warnings: string[]): Promise<string[]> {
  if (!(await stat(path)).isDirectory()) return [path];
  const files: string[] = [];
  for (const entry of await readdir(path, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    if (entry.isDirectory() || entry.name.startsWith(".") || COMPANION.test(entry.name)) continue;
    if (SESSION_FILE.test(entry.name)) files.push(file);
    else if (ARCHIVE.test(entry.name)) warnings.push(`${file}: it is an archive, so it is imported only when named.`);
  }
  return files.sort();
}

function finish(source: string, found: ParsedSession, warnings: string[]): ImportedSession {
  const name = found.name || basename(source, extname(source));
  const repairs = new Map<string, number>();
  const { nodes, leafId } = repair(found, (kind) => repairs.set(kind, (repairs.get(kind) ?? 0) + 1));
  for (const [kind, count] of repairs) warnings.push(`${source}: "${name}" has ${kind} (${count}).`);
  if (found.chosenModel) {
    warnings.push(`${source}: "${name}" was switched to ${found.chosenModel}. It continues on its agent's plan.`);
  }
  return { source, name, isNamedAfterFile: !found.name, nodes: [...numberTurns(nodes)], leafId };
}
