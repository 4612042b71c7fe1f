import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../run.ts";

const DEBIAN_KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

export interface Apt {
  /** The packages that installing this one would add or upgrade, itself included. */
  needed(name: string): Promise<string[]>;
  /** Downloads packages, checking their signatures, and unpacks them without running their scripts. */
  unpack(names: string[], target: string): Promise<void>;
}

/**
 * Opens apt with all of its state in `scratch`, so that it needs no root, installs nothing and starts no service. It
 * uses the system's sources or, if `suite` is given, that suite of the system's Debian mirror.
 */
export async function openApt(scratch: string, suite?: string): Promise<Apt> {
  for (const dir of ["lists/partial", "cache/archives/partial", "none"]) {
    mkdirSync(join(scratch, dir), { recursive: true });
  }
  const settings = [
    `Dir::State::lists=${scratch}/lists`,
    `Dir::Cache=${scratch}/cache`,
    "Debug::NoLocking=true",
    "Acquire::Languages=none",
    "Acquire::Retries=3",
  ];
  if (suite) {
    writeFileSync(join(scratch, "sources.list"), `deb [signed-by=${DEBIAN_KEYRING}] ${await mirror()} ${suite} main\n`);
    settings.push(
      `Dir::Etc::sourcelist=${scratch}/sources.list`,
      `Dir::Etc::sourceparts=${scratch}/none`,
      "Dir::State::status=/dev/null",
    );
  }
  const aptGet = (...args: string[]) =>
    run("apt-get", [...settings.flatMap((setting) => ["-o", setting]), ...args], { cwd: scratch });

  // One broken source fails the update but leaves the others usable, so the failure matters only if a later step fails.
  const updateFailure = await aptGet("update", "--error-on=any").then(
    () => undefined,
    (error: Error) => error,
  );
  const afterUpdate = (...args: string[]) =>
    aptGet(...args).catch((error: Error) => {
      throw updateFailure ? new Error(`${updateFailure.message}\n${error.message}`) : error;
    });

  return {
    async needed(name) {
      const plan = await afterUpdate("install", "--simulate", "--no-install-recommends", name);
      return plan.match(/(?<=^Inst )\S+/gm) ?? [];
    },
    async unpack(names, target) {
      await afterUpdate("download", ...names);
      for (const file of readdirSync(scratch).filter((name) => name.endsWith(".deb"))) {
        await run("dpkg-deb", ["--extract", join(scratch, file), target]);
      }
    },
  };
}

async function mirror(): Promise<string> {
  const sources = await run("apt-get", ["indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"]);
  const uri = /^\S+\/debian\/?(?= [a-z]+$)/m.exec(sources)?.[0];
  if (!uri) throw new Error("apt has no Debian mirror among its sources");
  return uri;
}
