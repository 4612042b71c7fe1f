import { chmodSync, openSync, statSync } from "node:fs";
import { run } from "./run.ts";

export interface OsAccount {
  uid: number;
  gid: number;
}

export const isRoot = process.getuid?.() === 0;
export const NOBODY: OsAccount = { uid: 65534, gid: 65534 };

/** Postgres refuses to run as root, so root runs it as the folder's owner, or as nobody. */
export function accountFor(dir: string): OsAccount | undefined {
  if (!isRoot) return undefined;
  const { uid, gid } = statSync(dir);
  return uid === 0 ? NOBODY : { uid, gid };
}

/** Postgres insists on owning its folder alone, which a restored or copied one may not satisfy. */
export async function handOver(dir: string, account?: OsAccount): Promise<void> {
  chmodSync(dir, 0o700);
  if (account && statSync(dir).uid !== account.uid) await run("chown", ["-R", `${account.uid}:${account.gid}`, dir]);
}

/**
 * The path by which a child that inherits `fd` as its descriptor 3 reaches `dir`. Going through the descriptor skips
 * the folder's parents, which another account may not be allowed to enter: /root, and the data folder itself.
 */
export function pathViaDescriptor(dir: string, account?: OsAccount): { fd: number; path: string } {
  return { fd: openSync(dir, "r"), path: account ? "/proc/self/fd/3" : dir };
}
