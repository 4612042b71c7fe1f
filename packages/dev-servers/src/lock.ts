import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { type FileLock, tryLock } from "./file-lock.ts";

/** Creates the folder, private to this user, and locks it until `release` is called or the process ends. */
export function lockDataDir(dir: string): FileLock {
  let lock: FileLock | undefined;
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    lock = tryLock(join(dir, "lock"));
  } catch (cause) {
    const message = `Cannot write to the data folder ${dir}: ${describeError(cause)}`;
    throw new TurnpikeError("invalid", "data_folder_unusable", message, { cause });
  }
  if (lock) return lock;
  throw new TurnpikeError(
    "conflict",
    "data_folder_in_use",
    `Turnpike is already running on the data folder ${dir}. Stop it, or choose another folder with --data.`,
  );
}
