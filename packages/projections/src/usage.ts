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

export interface UsageQuery extends Pick<GetUsageRequest, "by">, Partial<Omit<GetUsageRequest, "by" | "allTenants">> {
  /** Only the calls for these end users of the tenant. */
  readonly users?: readonly string[];
}

/** Sums of the ledger for one tenant, or for all if there is none. */
export async function readUsage(
  sql: Sql,
  context: Pick<ServiceContext, "bus" | "callers">,
  tenant: string | undefined,
  { by, from, to, key, top, users }: UsageQuery,
): Promise<GetUsageResponse> {
  const fields = [...new Set(by.map(fieldNamed))];
  const [firstDay, lastDay] = [from ? parseDay(from) : -Infinity, to ? parseDay(to) : Infinity];
  if (firstDay > lastDay) throw new TurnpikeError("invalid", "bad_time", `The first day, ${from}, is after the last.`);
  const digests = tenant && users?.map((user) => userDigest(tenant, user));
  const needed = [...fields.map((field) => COLUMNS[field]), key && "key_name", digests && "user_digest"];
  const table = usageRollups.find((one) => needed.every((column) => !column || column in one.key)) ?? usageTallies;
  // A user's name is looked up in their tenant.
  const groups = fields.includes("user") ? [...new Set<Field>([...fields, "tenant"])] : fields;
  const positions = groups.map((_, index) => index + 1).join(", ");
  // Naming every tenant lets Postgres find the days in the table's index, which starts with the tenant.
  const tenants = tenant === undefined ? sql`array(select distinct tenant from usage_by_day)` : sql`array[${tenant}]`;
  const summed = await sql<SummedRow[]>`
    select ${sql.unsafe(groups.map((field) => `${expressionOf(field)} as "${field}",`).join(" "))}
           coalesce(sum(calls), 0) as calls,
           coalesce(sum(input_tokens), 0) as "inputTokens",
           coalesce(sum(output_tokens), 0) as "outputTokens",
           coalesce(sum(cost_nano_usd), 0) as "nanoUsd",
           coalesce(sum(unpriced_calls), 0) as "unpricedCalls",
           coalesce(sum(estimated_calls), 0) as "estimatedCalls",
           coalesce(sum(unknown_calls), 0) as "unknownCalls"
    from ${sql(table.name)}
    where tenant = any(${tenants})
          ${from ? sql`and day >= ${firstDay}` : sql``} ${to ? sql`and day <= ${lastDay}` : sql``}
          ${key ? sql`and key_name = ${columnText(key)}` : sql``}
          ${digests ? sql`and user_digest = any(${digests}::text[])` : sql``}
    ${sql.unsafe(positions && `group by ${positions}`)}
    ${sql.unsafe(top && positions ? `order by "nanoUsd" desc, "inputTokens" desc, ${positions}` : "")}
    limit ${Math.min(top || Infinity, MAX_ROWS + 1)}`;
  if (summed.length > MAX_ROWS) {
    const message = `The answer has more than ${MAX_ROWS} rows. Ask for fewer days, fewer fields or only the top rows.`;
    throw new TurnpikeError("too_large", "too_many_rows", message);
  }
  const rows = await namedRows(sql, context, summed, fields);
  return { rows: rows.sort(top ? (one, other) => other.usd - one.usd : inOrderOf(fields)) };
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
