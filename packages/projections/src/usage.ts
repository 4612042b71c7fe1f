import { unknownName } from "@turnpike/config";
import { TurnpikeError } from "@turnpike/contracts/error";
import type { GetUsageRequest, GetUsageResponse, UsageRow } from "@turnpike/contracts/tenant";
import { userDigest } from "@turnpike/event-store";
import type { ServiceContext } from "@turnpike/service-kit";
import { PERSON_PREFIX } from "@turnpike/tenancy";
import { columnText, DAY_MS, type Sql, usageRollups, usageTallies } from "./store/index.ts";
import { type Field, namedRows, type SummedRow } from "./usage-rows.ts";

/** What usage can be grouped by, and the column that gives each. */
const COLUMNS: Record<Field, keyof typeof usageTallies.key> = {
  tenant: "tenant",
  person: "key_name",
  key: "key_name",
  user: "user_digest",
  agent: "agent",
  plan: "plan",
  model: "model",
  purpose: "purpose",
  day: "day",
};

/** A spreadsheet takes about ten times as many. */
const MAX_ROWS = 100_000;
/** No day is further from 1970. */
const ANY_DAY = 2 ** 31 - 1;

export interface UsageQuery extends Pick<GetUsageRequest, "by">, Partial<Omit<GetUsageRequest, "by" | "allTenants">> {
  /** Only the calls for these end users of the tenant. */
  readonly users?: readonly string[];
}

/** What Postgres is asked to sum. */
interface Selection {
  /** Undefined for all tenants. */
  readonly tenant: string | undefined;
  readonly firstDay: number;
  readonly lastDay: number;
  readonly key: string | undefined;
  readonly digests: readonly string[] | undefined;
  readonly groups: readonly Field[];
  readonly top: number | undefined;
}

/** Sums of the ledger for one tenant, or for all if there is none. */
export async function readUsage(
  sql: Sql,
  context: Pick<ServiceContext, "bus" | "callers">,
  tenant: string | undefined,
  { by, from, to, key, top, users }: UsageQuery,
): Promise<GetUsageResponse> {
  const asked = [...new Set(by.map(fieldNamed))];
  // Two tenants' keys or end users that have the same name have nothing to do with each other.
  const needsTenant = tenant === undefined && asked.some((field) => field === "key" || field === "user");
  const fields: Field[] = needsTenant && !asked.includes("tenant") ? ["tenant", ...asked] : asked;
  const [firstDay, lastDay] = [from ? parseDay(from) : -ANY_DAY, to ? parseDay(to) : ANY_DAY];
  if (firstDay > lastDay) throw new TurnpikeError("invalid", "bad_time", `The first day, ${from}, is after the last.`);
  const digests = tenant === undefined ? undefined : users?.map((user) => userDigest(tenant, user));
  // A user's name is looked up in their tenant.
  const groups = fields.includes("user") ? [...new Set<Field>([...fields, "tenant"])] : fields;
  const summed = await sum(sql, { tenant, firstDay, lastDay, key, digests, groups, top });
  if (summed.length > MAX_ROWS) {
    const message = `The answer has more than ${MAX_ROWS} rows. Ask for fewer days, fewer fields or only the top rows.`;
    throw new TurnpikeError("too_large", "too_many_rows", message);
  }
  const rows = await namedRows(sql, context, summed, fields);
  return { rows: top ? rows : rows.sort(inOrderOf(fields)) };
}

/** Reads the smallest table that has the fields. It gives one row more than `MAX_ROWS` if there are too many. */
function sum(sql: Sql, { tenant, firstDay, lastDay, key, digests, groups, top }: Selection): Promise<SummedRow[]> {
  const needed = [...groups.map((field) => COLUMNS[field]), key && "key_name", digests && "user_digest"];
  const table = usageRollups.find((one) => needed.every((column) => !column || column in one.key)) ?? usageTallies;
  const positions = groups.map((_, index) => index + 1).join(", ");
  // Each table's index starts with the tenant and the day. Given a list of each, Postgres goes straight to the rows that
  // are wanted, and one caller's report need not pass over every other caller's rows.
  const tenants = tenant === undefined ? sql`array(select distinct tenant from usage_by_day)` : sql`array[${tenant}]`;
  const period = sql`tenant = any(${tenants}) and day between ${firstDay} and ${lastDay}`;
  const ofCaller = (name: string) => sql`
    tenant = any(${tenants}) and day = any(array(select distinct day from usage_by_day where ${period}))
    and key_name = ${columnText(name)}`;
  return sql<SummedRow[]>`
    select ${sql.unsafe(groups.map((field) => `${expressionOf(field)} as "${field}",`).join(" "))}
           coalesce(sum(calls), 0) as calls,
           coalesce(sum(input_tokens), 0) as "inputTokens",
           coalesce(sum(output_tokens), 0) as "outputTokens",
           coalesce(sum(cost_nano_usd), 0) as "nanoUsd",
           coalesce(sum(unpriced_calls), 0) as "unpricedCalls",
           coalesce(sum(estimated_calls), 0) as "estimatedCalls",
           coalesce(sum(unknown_calls), 0) as "unknownCalls"
    from ${sql(table.name)}
    where ${key ? ofCaller(key) : period} ${digests ? sql`and user_digest = any(${digests}::text[])` : sql``}
    ${sql.unsafe(positions && `group by ${positions}`)}
    ${sql.unsafe(top && positions ? `order by "nanoUsd" desc, "inputTokens" desc, ${positions}` : "")}
    limit ${Math.min(top || Infinity, MAX_ROWS + 1)}`;
}

function fieldNamed(given: string): Field {
  const name = given.trim().toLowerCase();
  if (Object.hasOwn(COLUMNS, name)) return name as Field;
  throw new TurnpikeError("invalid", "unknown_field", unknownName("field to group by", name, Object.keys(COLUMNS)));
}

function expressionOf(field: Field): string {
  return field === "person" ? `case when key_name like '${PERSON_PREFIX}%' then key_name else '' end` : COLUMNS[field];
}

function inOrderOf(fields: readonly Field[]): (one: UsageRow, other: UsageRow) => number {
  const compared = [...fields, "personKey"] as const;
  return (one, other) => {
    const field = compared.find((name) => one[name] !== other[name]);
    return field ? ((one[field] ?? "") < (other[field] ?? "") ? -1 : 1) : 0;
  };
}

/** Days since 1970. `Date.parse` takes February 30 for a day in March, so the result is checked against the text. */
function parseDay(text: string): number {
  const timeMs = /^\d{4}-\d\d-\d\d$/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isFinite(timeMs) && new Date(timeMs).toISOString().startsWith(text)) return timeMs / DAY_MS;
  throw new TurnpikeError(
    "invalid",
    "bad_time",
    `${JSON.stringify(text.slice(0, 40))} is not a day such as 2027-01-31.`,
  );
}
