import { hash } from "node:crypto";
import { lazy, retry } from "@turnpike/concurrency";
import type { SearchBackend } from "@turnpike/config";
import { Attempt, Candidate, Usage } from "@turnpike/contracts/attempt";
import { CallOrigin } from "@turnpike/contracts/ledger";
import type { Bus } from "@turnpike/event-store";
import { AttemptError, isTransient } from "@turnpike/providers/errors";
import { Health, type Tracked } from "@turnpike/providers/health";
import type { ToolContext } from "../../tool.ts";
import { type Hit, PROTOCOLS, type Query } from "./protocols.ts";
import { sendSearch } from "./request.ts";

const DAY_MS = 86_400_000;
const RETRIES = { maxAttempts: 3, timeoutMs: 10_000, initialDelayMs: 400 };

interface Backend extends Tracked {
  readonly settings: SearchBackend;
  /** Its place in the config, for messages. */
  readonly name: string;
}

/** Opened at the first search, and kept as long as the bus. */
const healths = new WeakMap<Bus, () => Promise<Health>>();

function healthOf(bus: Bus): Promise<Health> {
  const open = healths.get(bus) ?? lazy(async () => new Health(await bus.keyValue("PROVIDERS", DAY_MS), Date.now));
  healths.set(bus, open);
  return open();
}

/**
 * Tries the back ends in order, with those that are cooling down last. If all of them fail, those whose fault may pass
 * are tried again.
 */
export async function search(query: Query, context: ToolContext): Promise<Hit[]> {
  const { bus, config, logger, signal } = context;
  const health = await healthOf(bus);
  const faults = new Map<Backend, AttemptError>();
  let left = config.search.map(backendOf);

  async function attempt(backend: Backend, isRetry: boolean): Promise<Hit[] | undefined> {
    const sent = { sentAt: Date.now(), isRetry };
    try {
      const hits = await chargedSearch(backend.settings, query, context);
      health.succeeded(backend, sent);
      return hits;
    } catch (error) {
      if (!(error instanceof AttemptError) || signal.aborted) throw error;
      health.failed(backend, error, sent);
      faults.set(backend, error);
      logger.warn({ backend: backend.name, cause: error.message }, "a search back end failed");
      return undefined;
    }
  }

  async function round(isRetry: boolean): Promise<Hit[]> {
    const held: Backend[] = [];
    for (const backend of left) {
      if (isRetry || (await health.admit(backend, false))) held.push(backend);
      else {
        const hits = await attempt(backend, false);
        if (hits) return hits;
      }
    }
    for (const backend of held) {
      const hold = await health.admit(backend, true);
      if (hold) faults.set(backend, new AttemptError("rate_limit", hold.reason, hold.waitMs));
      else if (!isRetry || health.takeRetry(backend)) {
        const hits = await attempt(backend, isRetry);
        if (hits) return hits;
      }
    }
    left = left.filter((backend) => isTransient(faults.get(backend)?.class));
    throw new AllFailed(faults);
  }

  return retry((failures) => round(failures > 0), {
    ...RETRIES,
    signal,
    shouldRetry: (error) => error instanceof AllFailed && left.length > 0,
    retryAfterMs: () => Math.min(...left.map((backend) => faults.get(backend)?.retryAfterMs ?? 0)),
  });
}

class AllFailed extends Error {
  constructor(faults: Map<Backend, AttemptError>) {
    const lines = [...faults].map(([{ name }, { message }]) => `- ${name}: ${message}.`);
    super(["The search failed on every back end.", ...lines].join("\n"));
  }
}

function backendOf(settings: SearchBackend, index: number): Backend {
  const { backend, url, apiKey, headers, engine } = settings;
  // A new key or address starts without the old one's cooldown.
  const key = `search.${hash("sha256", JSON.stringify([backend, url, apiKey, headers, engine])).slice(0, 32)}`;
  return { settings, name: `search[${index}] (${backend})`, key, info: { requestsPerMinute: undefined } };
}

/** Makes one request, within the budgets of its tenant and caller, and records it in the ledger. Only one that is answered costs money. */
async function chargedSearch(settings: SearchBackend, query: Query, context: ToolContext): Promise<Hit[]> {
  const { address, job, ledger, signal } = context;
  const { backend, priceUsd = backend === "searxng" ? 0 : undefined } = settings;
  const request = PROTOCOLS[backend].request(query, settings);
  const origin = job.origin ?? CallOrigin.create({ purpose: "search", agent: job.agent });
  const budgets = await ledger.budgetsOf(address.tenant, origin.key);
  if (priceUsd === undefined && budgets.some(({ usd }) => usd !== undefined)) {
    throw new AttemptError("bad_request", 'it has no "priceUsd", which a budget in dollars needs');
  }
  const candidate = Candidate.create({ provider: backend, model: "web_search" });
  const cost = { usage: Usage.create(), costUsd: priceUsd };
  const charge = await ledger.open(address.tenant, { origin, candidate, budgets, worstCase: () => cost, signal });
  let attempt = Attempt.create({ candidate });
  try {
    const hits = await sendSearch(settings, request, signal);
    attempt = Attempt.create({ candidate, outcome: "ok", ...cost });
    return hits;
  } finally {
    await charge.close(attempt);
  }
}
