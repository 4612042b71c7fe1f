import { encode } from "@turnpike/contracts/codec";
import { EvalRecord } from "@turnpike/contracts/eval";
import {
  BASE_FORMAT,
  checkFormat,
  ensureStream,
  type Nats,
  type StoredMessage,
  scan,
  type VersionedStore,
  walk,
} from "@turnpike/nats";
import { STREAM } from "./subjects.ts";

type Kind = NonNullable<EvalRecord["kind"]>;
type Name = Kind["$case"];
type ValueOf<Case extends Name> = Extract<Kind, { $case: Case }>["value"];

export interface Stored<Case extends Name> {
  readonly subject: string;
  readonly sequence: number;
  readonly value: ValueOf<Case>;
}

export function encodeRecord<Case extends Name>($case: Case, value: ValueOf<Case>): Uint8Array {
  return encode(EvalRecord, { format: BASE_FORMAT, kind: { $case, value } as Kind });
}

/** Typed reads and writes of the stream EVALS. Each subject holds records of one kind. */
export class Records {
  readonly nats: Nats;

  private constructor(nats: Nats) {
    this.nats = nats;
  }

  /** Creates the stream on first use, so that an installation without regression sets does not have it. */
  static async open(nats: Nats): Promise<Records> {
    await ensureStream(nats, { name: STREAM, subjects: ["tp.evals.>"] });
    return new Records(nats);
  }

  /** The newest record of a subject, for `compareAndSet`. */
  entry<Case extends Name>(name: Case, subject: string): VersionedStore<ValueOf<Case> | undefined, ValueOf<Case>> {
    return {
      read: async () => {
        const message = await this.nats.batching.read(STREAM, { last_by_subj: subject });
        return { value: message && decode<Case>(message).value, revision: message?.sequence ?? 0 };
      },
      write: (value, revision) => this.append(subject, encodeRecord(name, value), revision),
    };
  }

  async newest<Case extends Name>(name: Case, subject: string): Promise<ValueOf<Case> | undefined> {
    return (await this.entry(name, subject).read()).value;
  }

  /** Throws a conflict unless `previous` is the sequence of the subject's newest record, or zero if it has none. */
  append(subject: string, body: Uint8Array, previous: number): Promise<number> {
    return this.nats.batching.store(subject, body, { expect: { lastSubjectSequence: previous } });
  }

  /** The subjects that match a filter, each with its number of records. */
  async subjects(filter: string): Promise<Map<string, number>> {
    const { state } = await this.nats.manager.streams.info(STREAM, { subjects_filter: filter });
    return new Map(Object.entries(state.subjects ?? {}));
  }

  /** Reads records one at a time, oldest first. This suits a few, or large ones. */
  async *walk<Case extends Name>(_name: Case, filter: string, after = 0) {
    for await (const message of walk(this.nats, STREAM, filter, Infinity, after)) {
      yield decode<Case>(message);
    }
  }

  /** Reads records in batches, oldest first. This suits many small ones. */
  async *scan<Case extends Name>(_name: Case, subjects: string) {
    const upTo = (await this.nats.manager.streams.info(STREAM)).state.last_seq;
    for await (const message of scan(this.nats, STREAM, 0, upTo, { subjects })) {
      yield decode<Case>(message);
    }
  }

  async at<Case extends Name>(_name: Case, sequence: number): Promise<Stored<Case> | undefined> {
    const message = await this.nats.batching.read(STREAM, { seq: sequence });
    return message && decode<Case>(message);
  }
}

function decode<Case extends Name>({ subject, sequence, data }: StoredMessage): Stored<Case> {
  const { format, kind } = EvalRecord.decode(data);
  checkFormat(format, "A record of a regression set");
  return { subject, sequence, value: kind?.value as ValueOf<Case> };
}
