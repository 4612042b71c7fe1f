import { isDeepStrictEqual } from "node:util";
import type { StoredCommit } from "@turnpike/event-store";
import type { Address } from "@turnpike/nats";
import { type ProjectionCursor, projectedUpTo, type Schema, type Sql } from "@turnpike/projections/store";
import type { ServiceContext } from "@turnpike/service-kit";
import { BalanceSnapshots } from "./balance-snapshots.ts";
import { commitBatch } from "./commit.ts";
import { foldBatch } from "./fold/batch.ts";
import { EarlierScores } from "./fold/earlier-scores.ts";
import { sessionKey } from "./fold/load.ts";
import { guardedBatch } from "./guarded-batch.ts";
import { BATCH_COMMITS, LogReader } from "./log-reader.ts";
import { type CatchUpTarget, readAhead } from "./read-ahead.ts";

/** Fills one schema from the log. After an error it must not be used again. */
export class ProjectionBuilder implements Disposable {
  cursor: ProjectionCursor;
  readonly schema: Schema;
  /** While this is set, every session whose rows change is added to it, by `sessionKey`. */
  changedSessions: Map<string, Address> | undefined;
  readonly #context: ServiceContext;
  readonly #sql: Sql;
  readonly #log: LogReader;
  readonly #earlierScores: EarlierScores;
  readonly #balances: BalanceSnapshots;
  /** The log's head at the first step. A commit that killed an earlier projector is at or before it. */
  #guardedUpTo: number | undefined;
  /** How many commits are still to be projected one at a time, to find the one in a batch that kills projectors. */
  #singleSteps = 0;

  constructor(context: ServiceContext, sql: Sql, schema: Schema, cursor: ProjectionCursor) {
    this.cursor = cursor;
    this.schema = schema;
    this.#context = context;
    this.#sql = sql;
    this.#log = new LogReader(context, cursor.sequence);
    this.#earlierScores = new EarlierScores(context);
    this.#balances = new BalanceSnapshots(context);
  }

  [Symbol.dispose](): void {
    this.#log[Symbol.dispose]();
  }

  isAt(schema: Schema, { build, sequence, ahead }: ProjectionCursor): boolean {
    const own = this.cursor;
    return (
      schema === this.schema && own.build === build && own.sequence === sequence && isDeepStrictEqual(own.ahead, ahead)
    );
  }

  /** Projects one batch of the whole log, unless the cursor has reached `head`. Returns whether the cursor moved. */
  async step(head: number, signal = new AbortController().signal): Promise<boolean> {
    const { sequence: after } = this.cursor;
    this.#guardedUpTo ??= head;
    if (after >= this.#guardedUpTo) this.#singleSteps = 0;
    if (after >= head) return false;
    if (after >= this.#guardedUpTo) return this.#projectNext(head, BATCH_COMMITS, false);

    const { bus } = this.#context;
    return bus.nats.crashGuard.run(await guardedBatch(bus, after), signal, ({ crashes, failure }) => {
      this.#singleSteps = crashes > 0 ? BATCH_COMMITS : Math.max(0, this.#singleSteps - 1);
      return this.#projectNext(head, this.#singleSteps > 0 ? 1 : BATCH_COMMITS, failure !== undefined);
    });
  }

  async #projectNext(head: number, limit: number, skips: boolean): Promise<boolean> {
    const { commits, bytes, sequence } = await this.#log.next(head, limit, skips);
    if (sequence === this.cursor.sequence) return false;
    const stillAhead = Object.entries(this.cursor.ahead).filter(([, reached]) => reached > sequence);
    await this.#project(commits, bytes, { ...this.cursor, sequence, ahead: Object.fromEntries(stillAhead) });
    return true;
  }

  /** Projects one batch of the commits that readers wait for, ahead of the rest of the log. */
  async stepAhead(wanted: readonly CatchUpTarget[]): Promise<void> {
    // Reading ahead is not guarded, and could reach the commit that is being looked for.
    if (this.#singleSteps > 0) return;
    const read = await readAhead(this.#context.bus, this.cursor, wanted);
    if (!read) return;
    await this.#project(read.commits, read.bytes, { ...this.cursor, ahead: { ...this.cursor.ahead, ...read.reached } });
  }

  async #project(commits: readonly StoredCommit[], bytes: number, to: ProjectionCursor): Promise<void> {
    const { cursor: from, schema } = this;
    const isNew = ({ sequence, commit }: StoredCommit) => sequence > projectedUpTo(from, sessionKey(commit));
    const fresh = Object.keys(from.ahead).length > 0 ? commits.filter(isNew) : commits;
    await this.#earlierScores.nameSources(fresh);
    const { writes, sessions } = await foldBatch(this.#sql, schema, fresh);
    if (this.changedSessions) {
      for (const { tenant, sessionId } of sessions) {
        this.changedSessions.set(sessionKey({ tenant, sessionId }), { tenant, sessionId });
      }
    }
    await commitBatch(this.#sql, schema, { from, to, bytes, writes });
    this.cursor = to;
    this.#balances.count(fresh);
  }
}
