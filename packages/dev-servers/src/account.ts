import { chmodSync, openSync, statSync } from "node:fs";
import { run } from "./run.ts";

export interface OsAccount {
  uid: number;
  gid: number;
}

export const isRoot = process.getuid?.() === 0;
export const NOBODY: OsAccount = { uid: 65534, gid: 65534 };

/**
 * Returns the account to run Postgres as, or undefined for the current user. Postgres refuses to run as root, so root
 * runs it as the folder's owner, or as nobody if root owns the folder.
 */
export function accountFor(dir: string): OsAccount | undefined {
  if (!isRoot) return undefined;
  const { uid, gid } = statSync(dir);
  return uid === 0 ? NOBODY : { uid, gid };
}

/**
 * Makes a folder private to the account that runs Postgres. Postgres requires that, and a restored or copied folder may
 * have another owner or mode.
 */
export async function handOver(dir: string, account?: OsAccount): Promise<void> {
  chmodSync(dir, 0o700);
  if (account && statSync(dir).uid !== account.uid) await run("chown", ["-R", `${account.uid}:${account.gid}`, dir]);
}

/**
 * Opens `dir`, and returns the descriptor with the path by which a child process reaches the folder when it inherits
 * `fd` as descriptor 3. That path bypasses the folder's parents, such as /root and the data folder itself, which the
 * child's account may not be allowed to enter.
 */
export function pathViaDescriptor(dir: string, account?: OsAccount): { fd: number; path: string } {
  return { fd: openSync(dir, "r"), path: account ? "/proc/self/fd/3" : dir };
}
