import { existsSync, globSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { TurnpikeError } from "@turnpike/contracts/error";
import { isRoot, NOBODY } from "../account.ts";
import { run } from "../run.ts";
import { openApt } from "./apt.ts";
import { cacheDir } from "./cache-dir.ts";
import { obtain, type Source } from "./obtain.ts";
import { onPath, pathDirs, workingPrograms } from "./search.ts";

export interface Postgres {
  /** The folder that holds `postgres` and `initdb`. */
  bin: string;
  /** The complete environment to run those programs with. */
  env: NodeJS.ProcessEnv;
  major: number;
}

const OLDEST_MAJOR = 14;
const BREW_FORMULA = "postgresql@17";

/** Where package managers put the server, which is often not on PATH. */
const SYSTEM_DIRS = [
  "/usr/lib/postgresql/*/bin",
  "/usr/pgsql-*/bin",
  "{/opt/homebrew,/usr/local,/home/linuxbrew/.linuxbrew}/opt/postgresql*/bin",
];

/**
 * Returns the newest installed Postgres, downloading one if there is none. If `data` already holds a cluster, `major`
 * is its version, and only that major version can open it.
 */
export async function findPostgres(major: number | undefined, data: string): Promise<Postgres> {
  const fits = (found: Postgres) => (major ? found.major === major : found.major >= OLDEST_MAJOR);
  // For root, the cache is in /var, because root runs Postgres as another user, who cannot enter root's home.
  const cache = join(isRoot ? "/var/cache/turnpike" : cacheDir(), "postgres");
  const installed = await installations([...pathDirs(), ...globSync(SYSTEM_DIRS)]);
  const atHand = installed.find(fits) ?? (await unpacked(cache)).find(fits);
  if (atHand) return atHand;

  const sources = [...(onPath("apt-get") ? [apt] : []), ...(onPath("brew") ? [homebrew] : [])];
  if (installed.every((found) => found.major < OLDEST_MAJOR)) {
    await obtain(cache, sources, `Install Postgres ${OLDEST_MAJOR} or later, or set DATABASE_URL.`);
  }
  const obtained = (await unpacked(cache)).find(fits);
  if (obtained) return obtained;
  throw new TurnpikeError(
    "unavailable",
    "program_missing",
    major
      ? `${data} was written by Postgres ${major}, which is not installed. Install it, or delete that folder: Turnpike rebuilds it from the log.`
      : `The Postgres in ${cache} no longer runs. Delete that folder and start again.`,
  );
}

async function installations(dirs: string[], libraries?: NodeJS.ProcessEnv): Promise<Postgres[]> {
  // On macOS, Postgres refuses to start without a locale.
  const env = { LC_ALL: "C", ...libraries };
  const servers = dirs.filter((dir) => existsSync(join(dir, "initdb"))).map((dir) => join(dir, "postgres"));
  // As root, test each program as nobody. One in root's home would work for root but not for the account that runs it.
  const working = await workingPrograms(servers, { env, ...(isRoot && NOBODY) });
  return working.map(({ file, version }) => ({ bin: dirname(file), env, major: Number.parseInt(version, 10) }));
}

function unpacked(root: string): Promise<Postgres[]> {
  const inside = (...patterns: string[]) => globSync(patterns, { cwd: root }).map((dir) => join(root, dir));
  return installations([join(root, "brew/bin"), ...inside("usr/lib/postgresql/*/bin")], {
    LD_LIBRARY_PATH: inside("usr/lib/*-linux-*", "lib/*-linux-*").join(":"),
  });
}

const apt: Source = {
  name: "the system's apt sources",
  async unpack(target, scratch) {
    const packages = await openApt(scratch);
    // Take the server and the libraries that the system lacks, but not the JIT compiler, Perl or another C library.
    const names = (await packages.needed("postgresql")).filter(
      (name) => /^(postgresql-\d+$|lib)/.test(name) && !/^(libc6|libc-|libllvm|libz3)|perl/.test(name),
    );
    await packages.unpack(names, target);
    const [found] = await unpacked(target);
    if (!found || found.major < OLDEST_MAJOR) throw new Error(`they have no working Postgres ${OLDEST_MAJOR} or later`);
  },
};

const homebrew: Source = {
  name: "Homebrew",
  async unpack(target) {
    await run("brew", ["install", BREW_FORMULA]);
    symlinkSync((await run("brew", ["--prefix", BREW_FORMULA])).trim(), join(target, "brew"));
  },
};
