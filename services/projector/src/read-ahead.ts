// No row belongs to two tenants, and the sums over a tenant's sessions add up in any order. So the commits of one
// tenant or session can be projected before those of others that precede them, and the tables still end up the same.

import { type Bus, nextIn, type StoredCommit } from "@turnpike/event-store";
import { addressOf } from "@turnpike/nats";
import { type ProjectionCursor, projectedUpTo } from "@turnpike/projections/store";

/** A reader waits for the commits under a `scopeKey`, up to a sequence. */
export interface CatchUpTarget {
  readonly key: string;
  readonly sequence: number;
}

/** The limits of one batch, so that the cursor of the whole log keeps moving too. */
const MAX_SCOPES = 16;
const MAX_COMMITS_EACH = 250;
const MAX_BYTES_EACH = 1024 * 1024;
/** Every read loads the cursor's list. Once it is this long, a whole tenant is projected in place of one session. */
const MAX_LISTED_SESSIONS = 1000;

interface ReadAheadResult {
  readonly commits: readonly StoredCommit[];
  readonly bytes: number;
  /** How far each scope has been read. */
  readonly reached: ProjectionCursor["ahead"];
}

/** Reads the commits that readers wait for and the tables lack. Undefined if there are none. */
export async function readAhead(
  bus: Bus,
  cursor: ProjectionCursor,
  wanted: readonly CatchUpTarget[],
): Promise<ReadAheadResult | undefined> {
  const scopes = chooseScopes(cursor, wanted);
  const parts = await Promise.all(scopes.map((scope) => readScope(bus, cursor, scope)));
  const advanced = parts.filter(({ key, reached }) => reached > projectedUpTo(cursor, key));
  if (advanced.length === 0) return undefined;
  // A session and its tenant may both have been read.
  const commits = new Map(advanced.flatMap((part) => part.commits).map((stored) => [stored.sequence, stored]));
  return {
    commits: [...commits.values()].sort((a, b) => a.sequence - b.sequence),
    bytes: advanced.reduce((sum, { bytes }) => sum + bytes, 0),
    reached: Object.fromEntries(advanced.map(({ key, reached }) => [key, reached])),
  };
}

/** Tenants take turns, so that the many readers of one cannot crowd out the reader of another. */
function chooseScopes(cursor: ProjectionCursor, wanted: readonly CatchUpTarget[]): CatchUpTarget[] {
  const tenantKeyOf = (key: string) => `${key.slice(0, key.indexOf("."))}.*`;
  const isListFull = Object.keys(cursor.ahead).length >= MAX_LISTED_SESSIONS;
  const targets = new Map<string, number>();
  for (const { key, sequence } of wanted) {
    if (sequence <= projectedUpTo(cursor, key)) continue;
    const chosen = isListFull ? tenantKeyOf(key) : key;
    targets.set(chosen, Math.max(sequence, targets.get(chosen) ?? 0));
  }
  return [...Map.groupBy(targets, ([key]) => tenantKeyOf(key)).values()]
    .flatMap((ofTenant) => ofTenant.map(([key, sequence], turn) => ({ key, sequence, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, MAX_SCOPES);
}

async function readScope({ log, nats }: Bus, cursor: ProjectionCursor, { key, sequence: target }: CatchUpTarget) {
  const commits: StoredCommit[] = [];
  let reached = projectedUpTo(cursor, key);
  let bytes = 0;
  while (reached < target && commits.length < MAX_COMMITS_EACH && bytes < MAX_BYTES_EACH) {
    const message = await nextIn(nats, key, reached);
    if (!message || message.sequence > target) return { key, commits, bytes, reached: target };
    // The reader of the whole log decides whether a commit that cannot be read is skipped or waited for.
    const commit = await log.decode(message.subject, message).catch(() => undefined);
    if (!commit) break;
    commits.push({ sequence: message.sequence, commit: Object.assign(commit, addressOf(message.subject)) });
    // A message without data has its body in a blob, because it is large.
    bytes += message.data.length || MAX_BYTES_EACH;
    reached = message.sequence;
  }
  return { key, commits, bytes, reached };
}
