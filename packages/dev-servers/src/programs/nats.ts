import { hash } from "node:crypto";
import { existsSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TurnpikeError } from "@turnpike/contracts/error";
import { run } from "../run.ts";
import { openApt } from "./apt.ts";
import { cacheDir } from "./cache-dir.ts";
import { obtain, type Source } from "./obtain.ts";
import { compareVersions, onPath, pathDirs, versionOf, workingPrograms } from "./search.ts";

/** The oldest supported version. In a cluster of older servers, two writers can both win one conditional append. */
const OLDEST = "2.10.27";
const RELEASE = "v2.15.1";
const PROGRAM = "nats-server";

/** The Debian suites to try, newest first. With every write synced, NATS 2.15 is several times faster than 2.10. */
const DEBIAN_SUITES = ["forky", "trixie"];

/**
 * Returns the path of the nats-server to run: the one that TURNPIKE_NATS_SERVER names, or else the newest one
 * installed, or else one that is downloaded now.
 */
export async function natsBinary(): Promise<string> {
  const chosen = process.env.TURNPIKE_NATS_SERVER;
  if (chosen) return checked(chosen);

  const cache = join(cacheDir(), PROGRAM);
  const [newest] = await workingPrograms([cache, ...pathDirs(), "/usr/sbin"].map((dir) => join(dir, PROGRAM)));
  if (newest && compareVersions(newest.version, OLDEST) >= 0) return newest.file;

  const sources = [
    ...(existsSync("/etc/debian_version") ? DEBIAN_SUITES.map(debian) : []),
    ...(onPath("brew") ? [homebrew] : []),
    makersRelease(`https://github.com/nats-io/nats-server/releases/download/${RELEASE}`),
  ];
  await obtain(cache, sources, `Put ${PROGRAM} ${OLDEST} or later on PATH, or set NATS_URL.`);
  return checked(join(cache, PROGRAM));
}

async function checked(file: string): Promise<string> {
  const version = await versionOf(file);
  if (compareVersions(version, OLDEST) >= 0) return file;
  throw new TurnpikeError(
    "invalid",
    "nats_too_old",
    `${file} is version ${version}; Turnpike needs ${OLDEST} or later.`,
  );
}

function debian(suite: string): Source {
  return {
    name: `Debian ${suite}`,
    async unpack(target, scratch) {
      const files = join(scratch, "files");
      await (await openApt(scratch, suite)).unpack([PROGRAM], files);
      const [found] = await workingPrograms(["usr/sbin", "usr/bin"].map((dir) => join(files, dir, PROGRAM)));
      if (!found) throw new Error("its build does not run on this system");
      renameSync(await checked(found.file), join(target, PROGRAM));
    },
  };
}

const homebrew: Source = {
  name: "Homebrew",
  async unpack(target) {
    await run("brew", ["install", PROGRAM]);
    const prefix = await run("brew", ["--prefix", PROGRAM]);
    symlinkSync(await checked(join(prefix.trim(), "bin", PROGRAM)), join(target, PROGRAM));
  },
};

/** A source that downloads the official release from `url`, and checks it against the SHA256SUMS published there. */
export function makersRelease(url: string): Source {
  const name = `${PROGRAM}-${RELEASE}-${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
  const download = async (file: string) => {
    const response = await fetch(`${url}/${file}`);
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    return response;
  };
  return {
    name: "its makers' release",
    async unpack(target, scratch) {
      const sums = await (await download("SHA256SUMS")).text();
      const archive = await (await download(`${name}.tar.gz`)).bytes();
      if (!sums.includes(`${hash("sha256", archive)}  ${name}.tar.gz`)) {
        throw new Error(`${name}.tar.gz does not match its published checksum`);
      }
      writeFileSync(join(scratch, "archive.tar.gz"), archive);
      await run("tar", ["-xzf", "archive.tar.gz", "--no-same-owner"], { cwd: scratch });
      renameSync(await checked(join(scratch, name, PROGRAM)), join(target, PROGRAM));
    },
  };
}
