// Set-up uses this file before anything is installed, so it imports no package.
import { homedir } from "node:os";
import { join } from "node:path";

/** Where this user's obtained programs are kept. scripts/with-node puts Node in the same place. */
export function cacheDir(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "turnpike");
}
