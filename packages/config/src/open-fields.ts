// The settings that a tenant may write. Every other one is closed, and so is any that a later release adds until it is
// listed here. List a setting only if no value of it can name a file, a command, an address or a secret.
import { TurnpikeError } from "@turnpike/contracts/error";
import { type ConfigProblem, describeProblem } from "./shapes.ts";
import { isAlike, unknownName } from "./unknown-name.ts";

/**
 * `true` is a plain value or a list of them, and a number is a plain value's maximum. An object lists the keys of an
 * object, or of each object in a list. Its key "*" stands for names that the tenant chooses.
 */
export type OpenFields = true | number | { readonly [key: string]: OpenFields };

const TEN_MINUTES_MS = 600_000;
const model = { provider: true, name: true } as const;
const history = { maxMessages: 10_000, maxTokens: 2_000_000 };

export const OPEN_AGENT_FIELDS: OpenFields = {
  plan: true,
  model,
  models: true,
  commands: true,
  description: true,
  prompt: true,
  knowledge: true,
  workers: true,
  tools: { allow: true, ask: true, timeoutMs: TEN_MINUTES_MS, maxResultChars: 1_000_000 },
  approval: { by: true, timeoutMs: true },
  check: { model: true, rubric: true, timeoutMs: TEN_MINUTES_MS },
  maxSteps: 500,
  timestamps: true,
  timezone: true,
  recall: true,
  queue: { mode: true, maxMessages: 1000 },
  history: { dm: history, group: history },
  compaction: {
    enabled: true,
    threshold: true,
    summaryMaxTokens: true,
    preserveRecent: true,
    model,
    timeoutMs: TEN_MINUTES_MS,
  },
};

const group = { model: true, reasoning: true } as const;
const rubric = { simple: true, complex: true, missed: true, useful: true, delivered: true } as const;
const judged = { regular: group, primary: group, threshold: true, floor: true, rubric } as const;

export const OPEN_PLAN_FIELDS: OpenFields = {
  mode: true,
  candidates: group,
  free: group,
  ...judged,
  categories: { "*": { when: true, ...judged } },
  default: true,
  decider: true,
  stuckAfter: true,
  storeContent: true,
  shadow: {
    rate: true,
    judge: { model: true, reasoning: true, timeoutMs: TEN_MINUTES_MS },
    budget: { usd: true, tokens: true, per: true },
  },
  autopilot: { maxLoss: true },
};

const MAX_PROBLEMS = 20;
const MAX_ITEMS = 200;

/** One line for each of the first few settings that a tenant may not write. */
export function closedFieldsIn(settings: unknown, open: OpenFields): string[] {
  return Iterator.from(closed(settings, open, []))
    .take(MAX_PROBLEMS)
    .map(describeProblem)
    .toArray();
}

/** Throws if a tenant's draft has such a setting. It is not stored, because it may hold a secret. */
export function refuseClosedFields(noun: string, settings: unknown, open: OpenFields): void {
  const lines = closedFieldsIn(settings, open).map((problem) => `\n  ${problem}`);
  if (lines.length > 0) throw new TurnpikeError("invalid", `bad_${noun}`, `The draft was not saved:${lines.join("")}`);
}

function* closed(value: unknown, open: OpenFields, path: readonly PropertyKey[]): Iterable<ConfigProblem> {
  if (typeof open === "number" && typeof value === "number" && value > open) {
    yield { path, message: `a tenant may set at most ${open}` };
  }
  if (typeof value !== "object" || value === null) return;
  if (Array.isArray(value)) {
    if (value.length > MAX_ITEMS) return yield { path, message: `a tenant's list may have at most ${MAX_ITEMS} items` };
    for (const [index, item] of value.entries()) yield* closed(item, open, [...path, index]);
  } else if (typeof open !== "object") yield { path, message: "expected a plain value, and not an object" };
  else {
    for (const [key, item] of Object.entries(value)) {
      const inner = Object.hasOwn(open, key) ? open[key] : open["*"];
      if (inner !== undefined) yield* closed(item, inner, [...path, key]);
      else {
        const [given, known] = [key.slice(0, 100), Object.keys(open)];
        const message = known.some((name) => isAlike(given.toLowerCase(), name.toLowerCase()))
          ? unknownName("key", given, known)
          : `a tenant cannot set this; it may set ${known.join(", ")}`;
        yield { path: [...path, given], message };
      }
    }
  }
}
