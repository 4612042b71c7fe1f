// Turns sums that are grouped by digests and day numbers into the rows that people read. Names are looked up after
// the summing, so their cost follows the size of the answer and not of the ledger.
import type { UsageRow } from "@turnpike/contracts/tenant";
import { type Bus, keptUserNames } from "@turnpike/event-store";
import type { ServiceContext } from "@turnpike/service-kit";
import { DAY_MS, NANO, type Sql } from "./store/index.ts";

export type Field = "tenant" | "person" | "key" | "user" | "agent" | "plan" | "model" | "purpose" | "day";

/** `user` is a digest, and `person` is a person's name as a caller. */
export type SummedRow = Partial<Record<Exclude<Field, "day">, string>> & { day?: number } & Sums;
type Sums = Pick<
  UsageRow,
  "calls" | "inputTokens" | "outputTokens" | "unpricedCalls" | "estimatedCalls" | "unknownCalls"
> & { nanoUsd: number };

export async function namedRows(
  sql: Sql,
  { bus, callers }: Pick<ServiceContext, "bus" | "callers">,
  summed: readonly SummedRow[],
  fields: readonly Field[],
): Promise<UsageRow[]> {
  const people = await callers.displayNames(summed.map(({ person, key }) => person ?? key ?? ""));
  const rows = fields.includes("user") ? await withUserNames(sql, bus, summed, fields) : summed;
  return rows.map(({ day, person, nanoUsd, ...rest }) => {
    const row: UsageRow = { ...rest, usd: nanoUsd / NANO };
    if (day !== undefined) row.day = new Date(day * DAY_MS).toISOString().slice(0, 10);
    if (person !== undefined) Object.assign(row, { person: people.get(person) ?? person, personKey: person });
    else if (row.key && people.has(row.key)) row.person = people.get(row.key);
    return row;
  });
}

/** The rows are by tenant too, for the look-up. The tenant stays only if it is one of the fields. */
async function withUserNames(sql: Sql, bus: Bus, summed: readonly SummedRow[], fields: readonly Field[]) {
  const names = await userNamesIn(sql, bus, summed);
  return summed.map(({ tenant = "", user = "", ...rest }): SummedRow => {
    const name = user && (names.get(user) ?? `#${user}`);
    return { ...(fields.includes("tenant") && { tenant }), user: name, ...rest };
  });
}

/** The ledger has only a user's digest. The name comes from any of their sessions, or else from the names that are kept. */
async function userNamesIn(sql: Sql, bus: Bus, summed: readonly SummedRow[]): Promise<Map<string, string>> {
  const tenants = new Map(summed.flatMap(({ user, tenant = "" }) => (user ? [[user, tenant]] : [])));
  const users = await sql<{ digest: string; name: string | null }[]>`
    select digest,
           (select convert_from(body, 'UTF8') from session_labels as l
            where (l.tenant, l.digest) = (u.tenant, u.digest) limit 1) as name
    from unnest(${[...tenants.values()]}::text[], ${[...tenants.keys()]}::text[]) as u (tenant, digest)`;
  const withoutSession = users.flatMap(({ digest, name }) => (name === null ? [digest] : []));
  const names = await keptUserNames(bus, withoutSession);
  for (const { digest, name } of users) if (name !== null) names.set(digest, name);
  return names;
}
