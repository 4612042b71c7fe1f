// The set-up script uses this file before any dependency is installed, so it must not import a package.
import { homedir } from "node:os";
import { join } from "node:path";

/** The folder that holds the programs downloaded for this user. scripts/with-node puts Node in the same folder. */
export function cacheDir(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "turnpike");
}
