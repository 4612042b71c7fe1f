import { describeGrant } from "@turnpike/client/limits";
import { pagesOf } from "@turnpike/client/pages";
import type { AuditEntry } from "@turnpike/contracts/key";
import { KeyServiceDefinition } from "@turnpike/contracts/key_service";
import { type Command, InvalidArgumentError } from "commander";
import { api } from "../connection.ts";
import { positiveInteger } from "../options.ts";
import { type JsonOption, print, table, time, withJson } from "../output.ts";

const DAY_MS = 86_400_000;
const PAGE_ENTRIES = 1000;

interface Options extends JsonOption {
  readonly tenant?: string;
  readonly limit: number;
  readonly by?: string;
  readonly action?: string;
  readonly target?: string;
  /** The start of a day, in milliseconds. */
  readonly from?: number;
  readonly to?: number;
  readonly failed?: boolean;
}

export function define(command: Command): Command {
  return withJson(command)
    .option("--tenant <name>", "only this tenant's")
    .option("--by <text>", "only those of a key or person whose name holds this")
    .option("--action <text>", 'only those whose action holds this, such as "key"')
    .option("--target <text>", "only those whose target holds this")
    .option("--from <day>", "from this day on, as YYYY-MM-DD in UTC", day)
    .option("--to <day>", "up to and including this day", day)
    .option("--failed", "only the failures")
    .option("--limit <count>", "the most to list", positiveInteger, 100)
    .action(list);
}

async function list(options: Options): Promise<void> {
  const { tenant, by: actor, action, target, from: fromMs, to, failed, limit } = options;
  const filter = { tenant, actor, action, target, fromMs, beforeMs: to && to + DAY_MS, failed };
  const entries: AuditEntry[] = [];
  const people = new Map<string, string>();
  const read = (pageToken: string) =>
    api(KeyServiceDefinition).listAudit({
      ...filter,
      pageToken,
      limit: Math.min(PAGE_ENTRIES, limit - entries.length),
    });
  for await (const page of pagesOf(read)) {
    entries.push(...page.entries);
    for (const [name, shown] of Object.entries(page.people)) people.set(name, shown);
    if (entries.length >= limit) break;
  }
  const named = (text: string) => text.replace(/[^/]+$/, (name) => people.get(name) ?? name);
  print(options, entries, () => {
    const rows = entries.map((entry) => {
      const { timeMs, tenant, actor, action, target, failure } = entry;
      const detail = failure ? `failed: ${failure}` : describeGrant(entry);
      return [time(timeMs), tenant, named(actor), action, named(target), detail];
    });
    return table([["TIME", "TENANT", "BY", "ACTION", "TARGET", ""], ...rows]);
  });
}

function day(text: string): number {
  const ms = Date.parse(text);
  if (Number.isFinite(ms) && new Date(ms).toISOString().slice(0, 10) === text) return ms;
  throw new InvalidArgumentError("Expected a day as YYYY-MM-DD.");
}
