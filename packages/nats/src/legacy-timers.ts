import { JetStreamApiCodes } from "@nats-io/jetstream";
import { Timer } from "@turnpike/contracts/work";
import type { Blobs } from "./blobs.ts";
import { Queue } from "./queue.ts";
import { purge } from "./shred.ts";
import { hasCode, type Nats } from "./streams.ts";

// Earlier releases kept each session's deadlines in this work queue, as delayed redeliveries. Nothing creates it now.
const STREAM = "TIMERS";

/** The queue of timers that an earlier release has left, or undefined if this NATS never had one. */
export async function openLegacyTimers(nats: Nats, blobs: Blobs): Promise<Queue<Timer> | undefined> {
  const exists = await nats.manager.streams.info(STREAM).catch(ifNoStream);
  return exists && Queue.open(nats, blobs, STREAM, Timer);
}

/** `session` is an `addressKey`. */
export async function purgeLegacyTimers(nats: Nats, session: string): Promise<void> {
  const exists = await nats.manager.streams.info(STREAM).catch(ifNoStream);
  if (exists) await purge(nats, STREAM, `tp.timers.${session}`);
}

function ifNoStream(error: unknown): undefined {
  if (!hasCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
  return undefined;
}
