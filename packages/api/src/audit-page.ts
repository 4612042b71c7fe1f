import type { AuditEntry } from "@turnpike/contracts/key";
import type { ListAuditRequest, ListAuditResponse } from "@turnpike/contracts/key_service";
import { invalid, type ServiceContext } from "@turnpike/service-kit";
import { readAudit } from "@turnpike/tenancy";
import { nameInActor } from "./audit.ts";

const DEFAULT_LIMIT = 100;
const MAX_LIMIT = 10_000;
/** The trail has no index, so a filter reads it in batches. A page ends after this many entries, whatever it has found. */
const SEARCH = { batch: 500, perPage: 5000 };

type Filter = Omit<ListAuditRequest, "tenant" | "limit" | "pageToken">;

/** A page of one tenant's audit trail, or of every tenant's. */
export async function auditPage(
  { bus, callers }: Pick<ServiceContext, "bus" | "callers">,
  tenant: string | undefined,
  { limit: given, pageToken, ...filter }: Omit<ListAuditRequest, "tenant">,
): Promise<ListAuditResponse> {
  if (given > MAX_LIMIT) throw invalid(`The limit is at most ${MAX_LIMIT}.`);
  if (!/^([1-9]\d{0,14})?$/.test(pageToken)) throw invalid("The page token is not one that this list gave.");
  const limit = given || DEFAULT_LIMIT;
  const { actor, action, target, beforeMs, failed, fromMs } = filter;
  // One more than a page is read, to know whether there is another.
  const size = actor || action || target || beforeMs || failed ? Math.max(SEARCH.batch, limit + 1) : limit + 1;
  const page: ListAuditResponse = { entries: [], nextPageToken: "", people: {} };
  let upTo = Number(pageToken) || Infinity;
  for (let read = 0; read < SEARCH.perPage; read += size) {
    const batch = await readAudit(bus.control, tenant, size, upTo);
    const people = await callers.displayNames(batch.flatMap(({ event }) => namesIn(event)));
    for (const { event, sequence } of batch) {
      upTo = sequence - 1;
      if (!matches(event, filter, people)) continue;
      if (page.entries.length === limit) return { ...page, nextPageToken: String(sequence) };
      page.entries.push(event);
      for (const name of namesIn(event)) if (people.has(name)) page.people[name] = people.get(name) ?? "";
    }
    if (batch.length < size || upTo === 0 || batch.every(({ event }) => event.timeMs < fromMs)) return page;
  }
  return { ...page, nextPageToken: String(upTo) };
}

function namesIn({ actor, target }: AuditEntry): [actor: string, target: string] {
  return [nameInActor(actor), target];
}

function matches(entry: AuditEntry, filter: Filter, people: ReadonlyMap<string, string>): boolean {
  const [actor, target] = namesIn(entry).map((name) => people.get(name));
  const holds = (wanted: string, ...texts: (string | undefined)[]) =>
    texts.some((text) => text?.toLowerCase().includes(wanted.trim().toLowerCase()));
  return (
    holds(filter.actor, entry.actor, actor) &&
    holds(filter.action, entry.action) &&
    holds(filter.target, entry.target, target) &&
    entry.timeMs >= filter.fromMs &&
    entry.timeMs < (filter.beforeMs || Infinity) &&
    !(filter.failed && entry.failure === "")
  );
}
