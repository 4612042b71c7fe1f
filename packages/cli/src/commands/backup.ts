import { once } from "node:events";
import { createWriteStream, statSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { inspectBackup } from "@turnpike/backup";
import { AdminServiceDefinition } from "@turnpike/contracts/admin_service";
import type { Command } from "commander";
import { api } from "../connection.ts";
import { describeDamage } from "../damaged-session.ts";
import { type JsonOption, note, print, time, withJson } from "../output.ts";
import { progress } from "../progress.ts";

export function define(command: Command): Command {
  return withJson(command).argument("[file]", "where to write it (default: turnpike-TIME.backup)").action(backup);
}

const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();

async function backup(given: string | undefined, options: JsonOption): Promise<void> {
  const file = given ?? `turnpike-${time(Date.now()).replaceAll(":", "")}.backup`;
  if (isFolder(file)) throw new Error(`${file} is a folder. Give the name of the file to write.`);
  if (!isFolder(dirname(file))) throw new Error(`There is no folder ${dirname(file)} to write the backup in.`);
  const admin = api(AdminServiceDefinition);
  const report = progress("Backing up");
  async function* bytes() {
    for await (const { data, done, total } of admin.backup({})) {
      report(done, total);
      yield data;
    }
  }
  // Write to a temporary file, so that an earlier backup of the same name is replaced only by a verified one.
  const partial = `${file}.${process.pid}.partial`;
  const output = createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true });
  await once(output, "open");
  try {
    await pipeline(bytes, output);
    const { counts, damagedSessions } = await inspectBackup(partial);
    await rename(partial, file);
    for (const session of damagedSessions) note(describeDamage(session));
    print(options, { file, ...counts, damagedSessions }, () => {
      return `Wrote ${file}. Sessions: ${counts.sessions}, commits: ${counts.commits}, blobs: ${counts.blobs}.`;
    });
  } finally {
    await rm(partial, { force: true });
  }
}
