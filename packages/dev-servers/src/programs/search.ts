import type { SpawnOptions } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { run } from "../run.ts";

export const pathDirs = (): string[] => (process.env.PATH ?? "").split(delimiter).filter(Boolean);

export const onPath = (program: string): boolean => pathDirs().some((dir) => existsSync(join(dir, program)));

export const compareVersions = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

export async function versionOf(file: string, options?: SpawnOptions): Promise<string> {
  const output = await run(file, ["--version"], options);
  return /\d+(\.\d+)*/.exec(output)?.[0] ?? "0";
}

/** Returns the given programs that exist and run on this system, newest version first. */
export async function workingPrograms(
  files: string[],
  options?: SpawnOptions,
): Promise<{ file: string; version: string }[]> {
  const distinct = new Set(files.filter((file) => existsSync(file)).map((file) => realpathSync(file)));
  const tried = await Promise.allSettled(
    [...distinct].map(async (file) => ({ file, version: await versionOf(file, options) })),
  );
  return tried
    .flatMap((result) => (result.status === "fulfilled" ? result.value : []))
    .sort((a, b) => compareVersions(b.version, a.version));
}
