import { chmodSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeError, TurnpikeError } from "@turnpike/contracts/error";
import { waitForLock } from "../file-lock.ts";

/** One way to get a program. `unpack` puts the program in `target`, and may use `scratch` for temporary files. */
export interface Source {
  name: string;
  unpack(target: string, scratch: string): Promise<void>;
}

/**
 * Installs a program into `target` from the first source that works, unless `target` already exists. The folder appears
 * complete or not at all. If several processes ask at once, one installs it and the others wait.
 */
export async function obtain(target: string, sources: Source[], advice: string): Promise<void> {
  using _ = await waitForLock(`${target}.lock`);
  if (existsSync(target)) return;
  const program = basename(target);
  const workshop = `${target}.partial`;
  const failures: string[] = [];
  rmSync(workshop, { recursive: true, force: true });
  mkdirSync(workshop);
  // Open the folders to everybody regardless of the umask, because root runs Postgres from here as another account.
  for (const dir of [dirname(target), workshop]) chmodSync(dir, 0o755);
  try {
    for (const source of sources) {
      if (failures.length > 0) console.error(failures.at(-1));
      console.error(`Getting ${program} from ${source.name}, once, into ${dirname(target)}`);
      const unpacked = mkdtempSync(join(workshop, "unpacked-"));
      chmodSync(unpacked, 0o755);
      try {
        await source.unpack(unpacked, mkdtempSync(join(workshop, "scratch-")));
        return renameSync(unpacked, target);
      } catch (error) {
        failures.push(`  ${source.name}: ${describeError(error)}`);
      }
    }
  } finally {
    rmSync(workshop, { recursive: true, force: true });
  }
  const message = [`Could not find or get ${program}. ${advice}`, ...failures].join("\n");
  throw new TurnpikeError("unavailable", "program_missing", message);
}
