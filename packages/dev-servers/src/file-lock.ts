// The set-up script uses this file before any dependency is installed, so it must not import a package.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout } from "node:timers/promises";

export interface FileLock extends Disposable {
  release(): void;
}

const SQLITE_BUSY = 5;

/** Keeps the lock databases referenced. Garbage collection would close a database and so release its lock. */
const held = new Set<DatabaseSync>();

/**
 * Takes a file lock, or returns undefined if it is already held. The kernel releases the lock however its holder ends,
 * so it is never stale. Node has no flock(2), but SQLite holds such a lock for the length of a transaction.
 */
export function tryLock(file: string): FileLock | undefined {
  mkdirSync(dirname(file), { recursive: true });
  const database = new DatabaseSync(file);
  try {
    // IMMEDIATE, unlike EXCLUSIVE, has exactly one winner when several processes ask at once.
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE");
  } catch (error) {
    database.close();
    if ((error as { errcode?: number }).errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
  held.add(database);
  const release = () => {
    if (held.delete(database)) database.close();
  };
  return { release, [Symbol.dispose]: release };
}

export async function waitForLock(file: string): Promise<FileLock> {
  for (;;) {
    const lock = tryLock(file);
    if (lock) return lock;
    await setTimeout(50);
  }
}
