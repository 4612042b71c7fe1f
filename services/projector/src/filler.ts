import type { Cursor, Schema, Sql } from "@turnpike/projections/store";
import type { ServiceContext } from "@turnpike/service";
import { commitBatch } from "./commit.ts";
import { loadErasures } from "./fold/erasures.ts";
import { fold } from "./fold/fold.ts";
import { loadDrafts } from "./fold/load.ts";
import { LogReader } from "./log-reader.ts";

/** Fills one schema from the log. After an error it must not be used again. */
export class Filler {
  cursor: Cursor;
  readonly #sql: Sql;
  readonly #schema: Schema;
  readonly #log: LogReader;

  constructor(context: ServiceContext, sql: Sql, schema: Schema, cursor: Cursor) {
    this.cursor = cursor;
    this.#sql = sql;
    this.#schema = schema;
    this.#log = new LogReader(context, cursor.sequence);
  }

  isAt({ build, sequence }: Cursor): boolean {
    return this.cursor.build === build && this.cursor.sequence === sequence;
  }

  /** Projects one batch, unless the cursor has reached `head`. Returns whether the cursor moved. */
  async step(head: number): Promise<boolean> {
    if (this.cursor.sequence >= head) return false;
    const batch = await this.#log.next(head);
    if (batch.sequence === this.cursor.sequence) return false;
    const { erasures, kept } = await loadErasures(this.#sql, this.#schema, batch.commits);
    const writes = fold(await loadDrafts(this.#sql, this.#schema, kept, erasures), kept, erasures);
    const needsScrub = erasures.some((erasure) => erasure.needsScrub);
    await commitBatch(this.#sql, this.#schema, this.cursor, { ...batch, needsScrub }, writes);
    this.cursor = { build: this.cursor.build, sequence: batch.sequence };
    return true;
  }
}
