import { randomInt } from "node:crypto";
import {
  DiscardPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamClient,
  type JetStreamManager,
  StorageType,
  type StreamConfig,
  type StreamInfo,
} from "@nats-io/jetstream";
import type { NatsConnection } from "@nats-io/transport-node";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { BatchingClient } from "./batching-client.ts";
import type { CrashGuard } from "./crash-guard.ts";
import { FORMAT } from "./format.ts";
import type { Tracer } from "./tracer.ts";

/** One connection, and the settings that its streams are created with. */
export interface Nats {
  readonly connection: NatsConnection;
  readonly batching: BatchingClient;
  readonly client: JetStreamClient;
  readonly manager: JetStreamManager;
  readonly crashGuard: CrashGuard;
  readonly streamReplicas: number;
  readonly leaseMs: number;
  readonly tracer?: Tracer | undefined;
}

export interface StreamOptions {
  /**
   * Lets writes share their syncs on a single server. Set it only if the stream's messages are read by request, through a
   * `Puller`, or after `whenSynced`.
   */
  readonly groupCommit?: boolean;
}

/** Older servers sync each message of an atomic batch by itself, or have no such batches. */
const OLDEST_WITH_GROUP_COMMIT = "2.15";
const NAME_IN_USE = 10058;
/** The error codes of a conflict. A cluster returns the second while a competing write is still being replicated. */
const WRONG_LAST_SEQUENCE = [10071, 10164];
/**
 * The error codes for reaching the account's, the server's or the stream's limit, or for a write that the disk refused.
 */
const OUT_OF_SPACE = [10002, 10023, 10047, 10077];
const DISK_FULL = "no space left on device";

export function hasCode(error: unknown, ...codes: number[]): boolean {
  return error instanceof JetStreamApiError && codes.includes(error.code);
}

/** Whether a conditional write failed because another came first. That may have been the caller's own earlier try. */
export function isConflict(error: unknown): boolean {
  return hasCode(error, ...WRONG_LAST_SEQUENCE);
}

/**
 * Whether NATS has no space for the write. Once the disk has refused a write, other requests can fail with the same
 * message under any error code, so the message is checked too.
 */
export function isFull(error: unknown): boolean {
  return hasCode(error, ...OUT_OF_SPACE) || (error instanceof JetStreamApiError && error.message.includes(DISK_FULL));
}

/**
 * Creates the stream unless it exists, and returns its generation. A stream of an older format gets these settings,
 * and one of a newer format keeps its own, so replicas of two releases may call it together.
 */
export async function ensureStream(
  nats: Nats,
  config: Partial<StreamConfig> & { name: string },
  { groupCommit = false }: StreamOptions = {},
): Promise<number> {
  const { streams } = nats.manager;
  const info = await streams.info(config.name).catch(async (error: unknown) => {
    if (!hasCode(error, JetStreamApiCodes.StreamNotFound)) throw error;
    const metadata = { generation: String(randomInt(1, 2 ** 32)), format: String(FORMAT) };
    // A full disk must refuse new messages, never drop old ones.
    const defaults = { discard: DiscardPolicy.New, num_replicas: nats.streamReplicas, metadata };
    return streams.add({ ...defaults, ...config }).catch((error: unknown) => {
      if (!hasCode(error, NAME_IN_USE)) throw error;
      return streams.info(config.name);
    });
  });
  if (isRestoring(info.config)) {
    const message =
      "A restore into this NATS is under way, or was interrupted. Run `turnpike restore` again if it was.";
    throw new TurnpikeError("unavailable", "restore_unfinished", message);
  }
  const { metadata } = info.config;
  if (Number(metadata?.format ?? 0) < FORMAT) {
    await streams.update(config.name, { ...config, metadata: { ...metadata, format: String(FORMAT) } });
  }
  await ensureReplicas(nats, config.name);
  if (groupCommit && isOnOneDisk(nats, info)) await enableGroupCommit(nats, info);
  return Number(metadata?.generation);
}

/** A replicated stream already commits in groups, and one in memory has no syncs to share. */
export function isOnOneDisk({ streamReplicas }: Nats, { config }: StreamInfo): boolean {
  return Math.max(streamReplicas, config.num_replicas) === 1 && config.storage === StorageType.File;
}

/** Has this process's writes to a stream share their syncs, and says whether the server can do that. */
export async function enableGroupCommit(nats: Nats, { config }: StreamInfo): Promise<boolean> {
  if (isOlderThan(nats.connection, OLDEST_WITH_GROUP_COMMIT)) return false;
  const { allow_atomic } = config.allow_atomic
    ? config
    : (await nats.manager.streams.update(config.name, { allow_atomic: true })).config;
  if (allow_atomic) for (const subjects of config.subjects) nats.batching.groupWrites(config.name, subjects);
  return allow_atomic === true;
}

export function isOlderThan({ info }: NatsConnection, version: string): boolean {
  return (info?.version ?? "0").localeCompare(version, "en", { numeric: true }) < 0;
}

/**
 * Raises a stream's replica count if it is too low. It never lowers it, so a process with an old config does no harm.
 */
export async function ensureReplicas({ manager: { streams }, streamReplicas }: Nats, name: string): Promise<void> {
  if (streamReplicas === 1 || (await streams.info(name)).config.num_replicas >= streamReplicas) return;
  await streams.update(name, { num_replicas: streamReplicas });
}

/**
 * Marks a stream as being restored. `ensureStream` refuses a marked stream, so no service starts on a partial restore.
 */
export async function markRestoring({ manager: { streams } }: Nats, name: string, restoring: boolean): Promise<void> {
  const { metadata } = (await streams.info(name)).config;
  await streams.update(name, { metadata: { ...metadata, restoring: String(restoring) } });
}

export function isRestoring({ metadata }: StreamConfig): boolean {
  return metadata?.restoring === "true";
}
