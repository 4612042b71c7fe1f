import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Config, limitsOf } from "@turnpike/config";
import { Sweep } from "@turnpike/contracts/erasure";
import { type Address, addressKey, fillReserve, isTombstone, purge, Register, withRoom } from "@turnpike/log";
import type { Service, ServiceContext } from "@turnpike/service";
import { auditedErasure } from "./audit.ts";
import { eraseSession } from "./erase.ts";

const DAY_MS = 86_400_000;
const [SHORTEST_REST_MS, LONGEST_REST_MS] = [1000, 600_000];
const BATCH_COMMITS = 500;

/** A commit that has come of age. */
interface Aged extends Address {
  readonly sequence: number;
}

/** Erases the sessions that have been idle for their tenant's `retentionDays`, and keeps the reserve filled. */
export function startRetention(context: ServiceContext): Service {
  const stopping = new AbortController();
  const { signal } = stopping;

  async function run(): Promise<void> {
    while (!signal.aborted) {
      const periods = periodsOf(context.config());
      const restMs = Math.max(
        SHORTEST_REST_MS,
        Math.min(LONGEST_REST_MS, ...periods.map((days) => (days * DAY_MS) / 10)),
      );
      await fillReserve(context.bus.nats).catch((err: unknown) => {
        context.logger.warn({ err }, "the reserve for erasures could not be filled, and will be tried again");
      });
      for (const days of periods) {
        await sweep(context, days, restMs, signal).catch((err: unknown) => {
          context.logger.warn({ err }, "retention could not finish, and will try again");
        });
      }
      await sleep(restMs, undefined, { signal }).catch(() => {});
    }
  }

  const running = run();
  return {
    stop() {
      stopping.abort();
      return running;
    },
  };
}

function periodsOf({ limits, tenants }: Config): number[] {
  return [...new Set([limits, ...Object.values(tenants)].flatMap(({ retentionDays }) => retentionDays ?? []))];
}

/**
 * Visits each commit once, as it comes of age. A session has expired if that commit is still its newest.
 * Other settings get another cursor, since this one has passed commits that they may apply to.
 */
async function sweep(context: ServiceContext, days: number, claimMs: number, signal: AbortSignal): Promise<void> {
  const { log, nats, blobs } = context.bus;
  const config = context.config();
  const settings = Object.entries(config.tenants).map(([tenant, own]) => `${tenant}=${own.retentionDays}`);
  const key = hash("sha256", JSON.stringify([days, config.limits.retentionDays, settings])).slice(0, 16);
  const cursor = new Register(nats, "sweep", key, Sweep);
  const move = (change: (sweep: Sweep) => Sweep) => withRoom(nats, () => cursor.change(change));
  const startedMs = Date.now();
  const isClaimed = ({ claimedUntilMs }: Sweep) => claimedUntilMs > startedMs;
  const found = await move((one) => (isClaimed(one) ? one : { ...one, claimedUntilMs: startedMs + claimMs }));
  if (isClaimed(found)) return;

  let blobNames: Awaited<ReturnType<typeof blobs.names>> | undefined;
  async function finish(batch: readonly Aged[]): Promise<void> {
    const due = batch.filter(({ tenant }) => limitsOf(config, tenant).retentionDays === days);
    for (const [tenant, expired] of Map.groupBy(await expiredOf(context, due), ({ address }) => address.tenant)) {
      await auditedErasure(context.bus, { tenant, actor: "retention", target: `${expired.length} idle` }, async () => {
        // Overwriting each commit could not keep up with the rate at which they are written.
        blobNames ??= await blobs.names();
        for (const { address, ifHead } of expired)
          await eraseSession(context, address, { removal: purge, ifHead, blobNames });
      });
    }
    const { sequence } = batch.at(-1) as Aged;
    await move(() => ({ generation: log.generation, sequence, claimedUntilMs: Date.now() + claimMs }));
  }

  const batch: Aged[] = [];
  for await (const { sequence, commit } of log.scan(found.generation === log.generation ? found.sequence : 0)) {
    if (signal.aborted) return;
    if (commit.timeMs > startedMs - days * DAY_MS) break;
    const { tenant, sessionId } = commit;
    if (batch.push({ tenant, sessionId, sequence }) === BATCH_COMMITS) await finish(batch.splice(0));
  }
  if (batch.length > 0) await finish(batch);
}

/** A commit that is still there below a tombstone shows an erasure that did not finish. */
async function expiredOf({ bus }: ServiceContext, commits: readonly Aged[]) {
  const newest = new Map(commits.map((aged) => [addressKey(aged), aged]));
  const expired: { address: Address; ifHead: number }[] = [];
  for (const { sequence, ...address } of newest.values()) {
    const head = await bus.log.head(address);
    if (!head) continue;
    const isDue = isTombstone(head.commit)
      ? await bus.log.hasBefore(address, head.sequence)
      : head.sequence === sequence;
    if (isDue) expired.push({ address, ifHead: head.sequence });
  }
  return expired;
}
