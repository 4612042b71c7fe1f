// Fills an installation with a company's keys, people, end users and a month of their model calls.
import { encode } from "@turnpike/contracts/codec";
import { Commit } from "@turnpike/contracts/event";
import { ApiKey } from "@turnpike/contracts/key";
import type { Charge } from "@turnpike/contracts/ledger";
import { type Bus, LOG_STREAM, ledgerSubject, userDigest } from "@turnpike/event-store";
import { BulkWriter, FORMAT } from "@turnpike/nats";
import { createKey, People } from "@turnpike/tenancy";
import { created, inParallel } from "./history.ts";

export const DAYS = 30;
export const DAY_MS = 86_400_000;
/** So large that no call is refused. */
export const BUDGET = { usd: 1_000_000, per: "month" } as const;

const TENANT = "default";
const AGENTS = 20;
const MODELS = 12;
/** One key in this many is a service's, which has end users and a hosted agent. The others are developers'. */
const KEYS_PER_SERVICE = 50;
const SERVICES_SHARE = 0.4;
/** A conversation has from one to this many calls. */
const LONGEST_CONVERSATION = 15;

export interface Company {
  readonly rows: number;
  readonly keys: number;
  readonly people: number;
  readonly users: number;
  /** How many calls share an entry of the ledger. */
  readonly perEntry: number;
}

/** A number below `count`. Low ones are the likeliest: the first tenth gets about a third of the draws. */
const skewed = (count: number) => Math.floor(count * Math.random() ** 2);
const keyName = (index: number) => `key-${index}`;
const personName = (index: number) => `person:${index.toString(16).padStart(32, "0")}`;
const userName = (index: number) => `user-${index}@example.com`;

/** Gives each key a budget, and returns their secrets. */
export async function addCallers({ control }: Bus, { keys, people }: Company): Promise<string[]> {
  const secrets: string[] = [];
  await inParallel(keys, async (index) => {
    const key = ApiKey.create({ tenant: TENANT, name: keyName(index), role: "user", limits: { budget: BUDGET } });
    secrets[index] = await createKey(control, key);
  });
  const records = new People(control, console.error);
  await inParallel(people, async (index) => {
    await records.update(personName(index), () => ({ email: `person-${index}@example.com` }));
  });
  await records.close();
  return secrets;
}

/** Writes the ledger, day by day, and one session for each end user, from which reports take the user's name. */
export async function addHistory({ nats }: Bus, company: Company, lastDayMs: number): Promise<void> {
  const writer = await BulkWriter.open(nats, LOG_STREAM);
  const write = (subject: string, commit: Commit) => writer.write({ subject, data: encode(Commit, commit) });
  const empty = Commit.create({ tenant: TENANT, format: FORMAT });
  let [ended, number]: [Charge[], number] = [[], 0];
  const flush = (timeMs: number) => {
    const ledger = { writer: "history", number: ++number, started: [], ended, reserved: undefined, reservedByKey: [] };
    ended = [];
    return write(ledgerSubject(TENANT), { ...empty, sessionId: "$ledger", timeMs, ledger });
  };
  for (const charge of chargesOf(company, lastDayMs)) {
    if (ended.push(charge) === company.perEntry) await flush(charge.timeMs);
  }
  await flush(lastDayMs);
  for (let index = 0; index < company.users; index++) {
    const sessionId = `session-${index}`;
    const labelled = { kind: { $case: "sessionLabelled", value: { user: userName(index), tags: {} } } } as const;
    const commit = Commit.create({ ...empty, sessionId, timeMs: lastDayMs, events: [created(sessionId), labelled] });
    await write(`tp.log.${TENANT}.${sessionId}`, commit);
  }
  await writer.flush();
}

function* chargesOf({ rows, keys, people, users }: Company, lastDayMs: number): Generator<Charge> {
  const services = Math.ceil(keys / KEYS_PER_SERVICE);
  const digests = Array.from({ length: users }, (_, index) => userDigest(TENANT, userName(index)));
  const asService = (user: number) => {
    const service = user % services;
    return { key: keyName(service), agent: `agent-${service % AGENTS}`, plan: service % 4, userDigest: digests[user] };
  };
  const asDeveloper = () => {
    const isPerson = Math.random() < people / (people + keys);
    const index = isPerson ? skewed(people) : services + skewed(keys - services);
    // A developer has a usual plan, and sometimes takes another.
    const plan = Math.random() < 0.9 ? index % 4 : skewed(4);
    return { key: isPerson ? personName(index) : keyName(index), agent: "", plan, userDigest: undefined };
  };
  for (let row = 0; row < rows; ) {
    const { key, agent, plan, userDigest } = Math.random() < SERVICES_SHARE ? asService(skewed(users)) : asDeveloper();
    for (let left = 1 + skewed(LONGEST_CONVERSATION); left > 0 && row < rows; left--, row++) {
      const draw = Math.random();
      const purpose = draw < 0.9 ? "step" : draw < 0.97 ? "side" : "summary";
      // Each plan has three of the models.
      const model = `model-${(plan * 3 + skewed(3)) % MODELS}`;
      const [inputTokens, outputTokens] = [500 + skewed(60_000), 20 + skewed(2000)];
      const cached = { cacheReadTokens: inputTokens >> 1, cacheWriteTokens: 0 };
      yield {
        origin: { purpose, key, user: "", agent, plan: `plan-${plan}`, version: 1, category: "" },
        timeMs: lastDayMs - (DAYS - 1 - Math.floor((row * DAYS) / rows)) * DAY_MS,
        candidate: { provider: "acme", model, group: "", reasoning: "" },
        usage: { inputTokens, outputTokens, ...cached, reasoningTokens: 0, estimated: false },
        costUsd: (inputTokens + 5 * outputTokens) / 1e6,
        ...{ failed: false, wasStarted: false, userDigest },
      };
    }
  }
}
