import { type EvalCase, EvalJob, type EvalResult, type EvalRun } from "@turnpike/contracts/eval";
import type { Bus } from "@turnpike/event-store";
import { Queue } from "@turnpike/nats";
import { Records } from "./records.ts";
import { Runs } from "./runs.ts";
import { Sets } from "./sets.ts";
import { exists, type Owner, QUEUE, STREAM, sourceOf } from "./subjects.ts";

export interface EvalStore {
  /** Has one item for each run that is going. */
  readonly queue: Queue<EvalJob>;
  sets(tenant: string): Sets;
  runs(tenant: string): Runs;
  /**
   * Queues a run unless it is queued, and tells the routers. Repeating it resumes a run that has lost its item, as after
   * a restore, because a backup holds no queue.
   */
  ensureQueued(tenant: string, run: EvalRun): Promise<void>;
}

export async function openEvalStore({ nats, blobs, live }: Bus): Promise<EvalStore> {
  const records = await Records.open(nats);
  const runs = (tenant: string) => new Runs(records, tenant);
  const queue = await Queue.open(nats, blobs, QUEUE, EvalJob, {
    outline: (job) => job,
    report: ({ tenant, sessionId: id }, { set }, failure) => runs(tenant).end({ set, id }, "failed", failure),
  });
  return {
    queue,
    runs,
    sets: (tenant) => new Sets(records, tenant),
    async ensureQueued(tenant, { id, set }) {
      const address = { tenant, sessionId: id };
      if ((await queue.newest(address)) === 0) await queue.push(address, { set }, "run");
      live.notify("evaluators", { ...address, cancelled: [] });
    },
  };
}

/** The cases that were copied from a session or imported for a user, and then every run's answers to them. */
export async function* recordsOf(
  { nats }: Bus,
  { tenant, ...owner }: Owner,
): AsyncGenerator<{ $case: "evalCase"; value: EvalCase } | { $case: "evalResult"; value: EvalResult }> {
  if (!(await exists(nats, STREAM))) return;
  const records = await Records.open(nats);
  const source = sourceOf(tenant, owner);
  for await (const { value } of new Sets(records, tenant).cases({ source })) yield { $case: "evalCase", value };
  for await (const value of new Runs(records, tenant).resultsOf(source)) yield { $case: "evalResult", value };
}
