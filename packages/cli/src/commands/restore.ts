import { join, resolve } from "node:path";
import { inspectBackup, restoreBackup } from "@turnpike/backup";
import { parseConfig } from "@turnpike/config";
import { lockDataDir, startNats } from "@turnpike/dev-servers";
import type { Command } from "commander";
import { describeDamage } from "../damaged-session.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, note, print, time, withJson } from "../output.ts";
import { progress } from "../progress.ts";

interface Options extends JsonOption {
  readonly data: string;
  readonly replicas?: number;
  readonly replace?: boolean;
  readonly check?: boolean;
}

export function define(command: Command): Command {
  return withJson(command)
    .argument("<file>")
    .option("--data <dir>", "the data folder, unless NATS_URL is set", ".turnpike")
    .option("--replicas <count>", "copies of each stream on NATS_URL (default: as many as there were)", positiveInteger)
    .option("--replace", "delete the data that is there")
    .option("--check", "only check the file")
    .action(restore);
}

async function restore(file: string, options: Options): Promise<void> {
  const contents = await inspectBackup(file);
  const { counts, start, damagedSessions } = contents;
  for (const session of damagedSessions) note(describeDamage(session));
  const summary = { file, takenMs: start.timeMs, ...counts, damagedSessions };
  const held = `Sessions: ${counts.sessions}, commits: ${counts.commits}, blobs: ${counts.blobs}.`;
  if (options.check) return print(options, summary, () => `The backup of ${time(start.timeMs)} is whole. ${held}`);

  await using running = new AsyncDisposableStack();
  let url = process.env.NATS_URL;
  const streamReplicas = url ? (options.replicas ?? start.streamReplicas) : 1;
  if (!url) {
    const data = resolve(options.data);
    running.defer(lockDataDir(data).release);
    const server = await startNats({ dir: join(data, "nats") });
    running.defer(server.stop);
    url = server.url;
  }
  const { runtime } = parseConfig({ runtime: { streamReplicas } });
  const replace = options.replace ?? false;
  const resumed = await restoreBackup(contents, { url, ...runtime, replace, onProgress: progress("Restoring") });
  print(options, { ...summary, resumed }, () => `Restored the backup of ${time(start.timeMs)}. ${held}`);
}
