import type { RowFields, Table } from "./table.ts";

const session = { tenant: "text", session_id: "text" } as const;
/** A commit's sequence, and a count within the commit. */
const place = { sequence: "int8", position: "int4" } as const;

/** `body` is a Session, and `sequence` is its newest commit's. `owner` is empty if it has none. */
export const sessions = {
  name: "sessions",
  key: session,
  values: { agent: "text", name: "text", owner: "text", sequence: "int8", body: "bytea" },
  rewrite: "replace",
  indexes: ["(tenant, sequence)", "(tenant, agent, sequence)", "(tenant, name, sequence)", "(tenant, owner, sequence)"],
  partitioned: true,
} as const satisfies Table;

/**
 * A row for each tag of a session, and for each end user who has a part in it. `label` tells a session's rows apart, and
 * `digest` is what they are looked up by. `body` is a user's name in UTF-8, and `sequence` is the newest commit to set the row.
 */
export const sessionLabels = {
  name: "session_labels",
  key: { ...session, label: "text" },
  values: { digest: "text", sequence: "int8", body: "bytea" },
  rewrite: "replace",
  indexes: ["(tenant, digest, session_id)"],
  partitioned: true,
} as const satisfies Table;

/** `body` is a Node. */
export const nodes = {
  name: "nodes",
  key: { ...session, ...place },
  values: { id: "text", parent_id: "text", body: "bytea" },
  rewrite: "never",
  partitioned: true,
} as const satisfies Table;

/**
 * `body` is a StageEvidence without its calls, and `sequence` is of the first commit to name the stage. `score_source`
 * is empty while the stage is unrated. `scored_group` is empty then too, and unless one group gave all its answers.
 */
export const stages = {
  name: "stages",
  key: { ...session, stage: "int8" },
  values: {
    ...{ sequence: "int8", plan: "text", version: "int8", day: "int4", category: "text" },
    ...{ score: "float8", score_source: "text", scored_group: "text" },
    body: "bytea",
  },
  rewrite: "replace",
  indexes: [
    "(tenant, plan, version, sequence, stage) where score_source <> ''",
    "(tenant, plan, version, category, sequence, stage) where scored_group = 'regular'",
  ],
  partitioned: true,
} as const satisfies Table;

/** `body` is a ModelCall. Stage 0 holds summaries and side calls. */
export const calls = {
  name: "calls",
  key: { ...session, ...place },
  values: { stage: "int8", body: "bytea" },
  rewrite: "never",
  partitioned: true,
} as const satisfies Table;

/** `body` is an ApprovalRequested while it waits, and empty afterwards. */
export const approvals = {
  name: "approvals",
  key: { ...session, number: "int8" },
  values: { sequence: "int8", body: "bytea" },
  rewrite: "replace",
  indexes: ["(tenant, sequence, number) where length(body) > 0"],
} as const satisfies Table;

/** `body` is a Task without its result. */
export const tasks = {
  name: "tasks",
  key: session,
  values: { worker: "text", parent_id: "text", sequence: "int8", body: "bytea" },
  rewrite: "replace",
  indexes: ["(tenant, sequence)", "(tenant, parent_id, sequence)"],
} as const satisfies Table;

// Tallies are sums over stages, so that a report reads thousands of rows where there are millions of stages.
// Their values are whole numbers, which add up exactly in any order.

export const DAY_MS = 86_400_000;
export const NANO = 1e9;

const plan = { tenant: "text", plan: "text" } as const;
const period = { version: "int8", day: "int4", category: "text" } as const;
const tokens = {
  input_tokens: "float8",
  output_tokens: "float8",
  cache_read_tokens: "float8",
  cache_write_tokens: "float8",
} as const;

export type Tokens = RowFields<typeof tokens>;

/** Why the primary group alone would not have made a call. */
export const OVERHEAD = { none: 0, failover: 1, decider: 2, escalation: 3, shadow: 4, judge: 5 } as const;

/**
 * A row sums either stages, or the ledger's tokens and cost, and then it has no `selected_group` or `reason`.
 * `unpriced_attempts` is counted from the stages, and `unpriced_calls` from the ledger. The `baseline` columns are how
 * the primary group alone would have used its cache. `prompt_over` is the highest of `TIER_LIMITS` that the requests'
 * input exceeded, or zero.
 */
export const reportTallies = {
  name: "report_tallies",
  key: {
    ...plan,
    ...period,
    ...{ selected_group: "text", reason: "text", ran_group: "text", model: "text", reasoning: "text" },
    ...{ overhead: "int4", prompt_over: "int4", service_tier: "text" },
  },
  values: {
    ...{ stages: "float8", answered: "float8", failed: "float8", scored: "float8", score_millionths: "float8" },
    ...{ protections_applied: "float8", protections_released: "float8", relays: "float8", fallbacks: "float8" },
    ...{ rule_signals: "float8", decision_ms: "float8", first_token_ms: "float8", duration_ms: "float8" },
    ...{ ...tokens, cost_nano_usd: "float8", unpriced_attempts: "float8", unpriced_calls: "float8" },
    ...{ hour_write_tokens: "float8", baseline_read_tokens: "float8", baseline_write_tokens: "float8" },
    baseline_hour_write_tokens: "float8",
  },
  rewrite: "add",
} as const satisfies Table;

const usageDay = { tenant: "text", day: "int4" } as const;
const usageKind = { purpose: "text", agent: "text", plan: "text", model: "text" } as const;
const usageSums = {
  calls: "float8",
  input_tokens: "float8",
  output_tokens: "float8",
  cost_nano_usd: "float8",
  unpriced_calls: "float8",
  estimated_calls: "float8",
  unknown_calls: "float8",
} as const;

/** The ledger's sums for each day, by every field. With many end users it has nearly a row for each turn. */
export const usageTallies = {
  name: "usage_tallies",
  key: { ...usageDay, key_name: "text", user_digest: "text", ...usageKind },
  values: usageSums,
  rewrite: "add",
} as const satisfies Table;

/** The same sums by fewer fields, smallest table first. A report reads the first that has the fields that it needs. */
export const usageRollups = [
  { name: "usage_by_day", key: { ...usageDay, ...usageKind }, values: usageSums, rewrite: "add" },
  {
    name: "usage_by_key_model",
    key: { ...usageDay, key_name: "text", model: "text" },
    values: usageSums,
    rewrite: "add",
  },
  { name: "usage_by_key", key: { ...usageDay, key_name: "text", ...usageKind }, values: usageSums, rewrite: "add" },
  { name: "usage_by_user", key: { ...usageDay, user_digest: "text" }, values: usageSums, rewrite: "add" },
] as const satisfies Table[];

/** The number of each writer's newest entry in the ledger, which shows whether an entry is a repeat. */
export const ledgerWriters = {
  name: "ledger_writers",
  key: { tenant: "text", writer: "text" },
  values: { number: "float8" },
  rewrite: "replace",
} as const satisfies Table;

/** `left_out` is the reason of a decision that has no P(simple). The tokens are without overhead. */
export const replayTallies = {
  name: "replay_tallies",
  key: { ...plan, left_out: "text", ...period, selected_group: "text", protected: "int4", p_thousandths: "int4" },
  values: { stages: "float8", ...tokens },
  rewrite: "add",
} as const satisfies Table;

/** The scored stages, by the source of their score. */
export const scoreTallies = {
  name: "score_tallies",
  key: { ...plan, ...period, source: "text" },
  values: { scored: "float8", score_millionths: "float8" },
  rewrite: "add",
} as const satisfies Table;

/** `metric` is "first_token_ms" or "duration_ms". */
export const histograms = {
  name: "histograms",
  key: { ...plan, metric: "text", ...period, bucket: "float8" },
  values: { stages: "float8" },
  rewrite: "add",
} as const satisfies Table;

/** `body` is a Reply without its content, and `resends` is the failed one that it stands in for, or zero. */
export const replies = {
  name: "replies",
  key: { ...session, number: "int8" },
  values: { sequence: "int8", resends: "int8", body: "bytea" },
  rewrite: "never",
  indexes: ["(tenant, sequence)", "(tenant, session_id, resends) where resends > 0"],
} as const satisfies Table;

/** `body` is a ReplyEnded. */
export const replyOutcomes = {
  name: "reply_outcomes",
  key: replies.key,
  values: { failed: "int4", body: "bytea" },
  rewrite: "never",
  indexes: ["(tenant) where failed = 1"],
} as const satisfies Table;

/**
 * `body` is a Sample, which outlasts its session. `winner` is empty if it is missing, `judge` is empty unless a judge
 * gave the verdict, and `longer` is the group whose answer was the longer one, if either was.
 */
export const samples = {
  name: "samples",
  key: { tenant: "text", id: "text" },
  values: {
    ...{ sequence: "int8", plan: "text", ...period, session_id: "text", stage: "int8", live_group: "text" },
    ...{ winner: "text", judge: "text", regular_first: "text", primary_first: "text", longer: "text", body: "bytea" },
  },
  rewrite: "ignore",
  indexes: ["(plan, sequence)", "(tenant, plan, sequence)", "(tenant, session_id)"],
} as const satisfies Table;

/** `body` is a Pair. `prompt` repeats its prompt in UTF-8, so that training need not read whole conversations. */
export const pairs = {
  name: "pairs",
  key: { ...session, sample_id: "text" },
  values: { plan: "text", prompt: "bytea", body: "bytea" },
  rewrite: "ignore",
  partitioned: true,
} as const satisfies Table;

/** `body` is a person's latest Review of a pair. */
export const reviews = {
  name: "reviews",
  key: { tenant: "text", sample_id: "text", author: "text" },
  values: { winner: "text", body: "bytea" },
  rewrite: "replace",
} as const satisfies Table;

export const TABLES: readonly Table[] = [
  samples,
  pairs,
  reviews,
  replies,
  replyOutcomes,
  sessions,
  sessionLabels,
  nodes,
  stages,
  calls,
  approvals,
  tasks,
  reportTallies,
  replayTallies,
  scoreTallies,
  histograms,
  usageTallies,
  ...usageRollups,
  ledgerWriters,
];
